// The box of the first character of a string in the page's text, or of its last.
([wanted, isLast]) => {
  const walker = document.createTreeWalker(document.querySelector("main"), NodeFilter.SHOW_TEXT);
  const units = [];
  for (let node; (node = walker.nextNode()); ) {
    if (!node.parentElement.closest(".row") || node.parentElement.closest(".page")) continue;
    for (let at = 0; at < node.length; at++) units.push([node, at]);
  }
  const start = units.map(([node, at]) => node.data[at]).join("").indexOf(wanted);
  const character = [...wanted].at(isLast ? -1 : 0);
  const [node, at] = units[isLast ? start + wanted.length - character.length : start];
  const range = new Range();
  range.setStart(node, at);
  range.setEnd(node, at + character.length);
  return range.getBoundingClientRect().toJSON();
}
