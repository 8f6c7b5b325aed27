<?xml version="1.0" encoding="UTF-8"?>
<TEI xmlns="http://www.tei-c.org/ns/1.0">
  <teiHeader>
    <fileDesc>
      <titleStmt><title>唐人小傳</title></titleStmt>
      <publicationStmt><p>A sample, written by a model for guji-ner.</p></publicationStmt>
      <sourceDesc><p>Born digital.</p></sourceDesc>
    </fileDesc>
  </teiHeader>
  <text>
    <body>
      <pb n="12"/>
      <p><lb n="1"/><persName ref="#han-yu">韓愈</persName>上表，帝怒，貶潮<lb n="2"/>州。元和十年，柳宗元出守柳州。<note>劉禹錫謫朗州，元和十年召還。</note></p>
      <p><lb n="3"/>白居易在<choice><sic>抗</sic><corr>杭</corr></choice>州，築堤以捍湖。</p>
    </body>
  </text>
</TEI>
