"use strict";
const PAGE_SIZE = 200; // names listed at once
const CONTEXT = 6; // characters
const byId = (id) => document.getElementById(id);
const types = [...byId("legend").querySelectorAll("input")];
// Scripts and old forms, so that 淮阴 and 淮陰 find an edition's 淮隂.
const commonForms = JSON.parse(byId("search").dataset.forms);
const folded = (text) => [...text].map((form) => commonForms[form] ?? form).join("");
const mentions = [...document.querySelectorAll("main mark")].map((element) => ({
  element,
  type: Number(element.classList[0].slice(1)),
  name: element.textContent.replace(/\s/g, ""),
  score: Number(element.dataset.score ?? 1),
  differs: element.classList.contains("wrong"),
  // Where gold and prediction agree on a differing line, the name stands twice and counts once.
  echo: element.classList.contains("echo"),
  shown: true,
}));
let names = [];
let current = null;

function make(tag, text = "", className = "") {
  return Object.assign(document.createElement(tag), { textContent: text, className });
}

function item(parts, action) {
  const button = make("button");
  button.append(...parts);
  const entry = make("li");
  entry.append(button);
  button.addEventListener("click", () => action(entry));
  return entry;
}

function jump({ element }) {
  current?.classList.remove("current");
  (current = element).classList.add("current");
  // Blocks are laid out as they come into view, which moves the target, so aim again.
  const aim = () => element.scrollIntoView({ block: "center" });
  aim();
  requestAnimationFrame(() => requestAnimationFrame(aim));
}

// The characters on one side of a mention, passing over notes and the labels of a comparison.
function beside(element, side) {
  const nodes = [];
  for (let node = element[side]; node && nodes.length < CONTEXT; node = node[side]) {
    if (!node.matches?.("small, .side")) nodes.push(node.textContent);
  }
  return [...(side === "previousSibling" ? nodes.reverse() : nodes).join("")];
}

function context({ element, name }) {
  const before = beside(element, "previousSibling").slice(-CONTEXT).join("");
  const after = beside(element, "nextSibling").slice(0, CONTEXT).join("");
  const file = element.closest("section").firstElementChild.textContent.split("/").pop();
  const several = document.querySelector("section + section");
  const place = several ? `${file}, ${element.dataset.ref}` : element.dataset.ref;
  return [before, make("b", name), after, make("span", place, "ref")];
}

// Lists `things` a page at a time, so that a whole book's names or mentions never stall the page.
function list(container, things, entryOf, from = 0) {
  container.append(...things.slice(from, from + PAGE_SIZE).map(entryOf));
  const left = things.length - from - PAGE_SIZE;
  if (left > 0) {
    container.append(item([`${left} more…`], (more) => {
      more.remove();
      list(container, things, entryOf, from + PAGE_SIZE);
    }));
  }
}

function nameEntry(found) {
  const { name, type } = found[0];
  const count = make("span", `${types[type].value} · ${found.length}`, "count");
  return item([make("span", name, `name t${type}`), count], (entry) => {
    const wasOpen = entry.querySelector("ol");
    byId("index").querySelector("ol")?.remove();
    if (wasOpen) return;
    list(entry.appendChild(make("ol")), found, (each) => item(context(each), () => jump(each)));
    jump(found[0]);
  });
}

function showIndex() {
  const query = folded(byId("search").value.trim());
  const matching = names.filter((found) => folded(found[0].name).includes(query));
  const total = matching.reduce((sum, found) => sum + found.length, 0);
  byId("status").textContent = `${matching.length} names, ${total} mentions`;
  byId("index").replaceChildren();
  list(byId("index"), matching, nameEntry);
}

function filter() {
  const threshold = Number(byId("threshold").value);
  const onlyDifferences = byId("differences")?.checked ?? false;
  const wanted = types.map((box) => box.checked);
  document.querySelector("output").value = threshold.toFixed(2);
  document.body.classList.toggle("only-differences", onlyDifferences);
  const groups = new Map();
  for (const mention of mentions) {
    const shown = wanted[mention.type] && mention.score >= threshold;
    if (shown !== mention.shown) mention.element.classList.toggle("off", !(mention.shown = shown));
    if (!shown || mention.echo || (onlyDifferences && !mention.differs)) continue;
    const key = `${mention.type} ${mention.name}`;
    if (!groups.has(key)) groups.set(key, []);
    groups.get(key).push(mention);
  }
  names = [...groups.values()].sort((a, b) => b.length - a.length);
  showIndex();
}

document.querySelector("header").addEventListener("input", filter);
byId("search").addEventListener("input", showIndex);
document.querySelector("main").addEventListener("mouseover", ({ target }) => {
  if (!target.matches("mark")) return;
  const { score, ref } = target.dataset;
  const type = types[Number(target.classList[0].slice(1))].value;
  target.title = [type, score, ref].filter(Boolean).join(" · ");
});
byId("scores").hidden = !document.querySelector("mark[data-score]");
filter();
