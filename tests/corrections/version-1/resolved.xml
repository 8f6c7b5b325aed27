<?xml version="1.0" encoding="UTF-8"?>
<TEI xmlns="http://www.tei-c.org/ns/1.0"><teiHeader><fileDesc>
<titleStmt><title>resolved.jsonl</title>
<respStmt xml:id="guji-ner"><resp>Entities marked by a model</resp><name>guji-ner</name></respStmt>
<respStmt xml:id="guji-ner-user"><resp>Entities corrected</resp><name>A reader</name></respStmt>
</titleStmt>
<publicationStmt><p>Unpublished</p></publicationStmt>
<sourceDesc><p>resolved.jsonl</p></sourceDesc>
</fileDesc></teiHeader><text><body><p><date from-iso="0630-02-21" to-iso="0631-02-09" resp="#guji-ner" cert="0.7500">貞觀四年</date>，命<persName key="李藥師" resp="#guji-ner-user">李靖</persName>攻<placeName resp="#guji-ner" cert="0.7500">定襄</placeName>。</p>
<p><date from-iso="0631-02-10" to-iso="0632-01-29" resp="#guji-ner" cert="0.7500">五年</date>，<persName key="侯君集" resp="#guji-ner" cert="0.7500">侯君集</persName>出<placeName resp="#guji-ner" cert="0.7500">雁門</placeName>。</p>
<p><date from-iso="0632-01-30" to-iso="0633-02-16" resp="#guji-ner" cert="0.7500">明年</date>，<persName key="侯君集" resp="#guji-ner" cert="0.7500">君集</persName>還<placeName key="p1" resp="#guji-ner" cert="0.7500">長安</placeName>。</p></body></text></TEI>
