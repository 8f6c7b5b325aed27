<?xml version="1.0" encoding="UTF-8"?>
<TEI xmlns="http://www.tei-c.org/ns/1.0"><teiHeader><fileDesc>
<titleStmt><title>tagged.jsonl</title>
<respStmt xml:id="guji-ner"><resp>Entities marked by a model</resp><name>guji-ner</name></respStmt>
<respStmt xml:id="guji-ner-user"><resp>Entities corrected</resp><name>A reader</name></respStmt>
</titleStmt>
<publicationStmt><p>Unpublished</p></publicationStmt>
<sourceDesc><p>tagged.jsonl</p></sourceDesc>
</fileDesc></teiHeader><text><body><p><date resp="#guji-ner" cert="0.7500">元豐三年</date>，<persName key="蘇軾" resp="#guji-ner-user">蘇軾</persName>謫<placeName resp="#guji-ner-user">黃州</placeName>。</p>
<p xml:space="preserve">　𠮷 大喜，見<persName resp="#guji-ner-user">王安石</persName>。</p>
<p><placeName resp="#guji-ner-user">東坡</placeName>居士</p></body></text></TEI>
<?guji-ner-verdicts {"format_version": 1, "rejected": [[12, 14]], "checked": [[20, 24]], "fingerprint": "e694c2337f7451911ac9e32af89f8ebe"}?>
