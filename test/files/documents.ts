import { crc32, deflateRawSync } from "node:zlib";

export function pdfWith(text) {
  const stream = `BT /F1 12 Tf 20 100 Td (${text}) Tj ET`;
  const objects = [
    "<</Type/Catalog/Pages 2 0 R>>",
    "<</Type/Pages/Kids[3 0 R]/Count 1>>",
    "<</Type/Page/Parent 2 0 R/MediaBox[0 0 600 200]/Contents 4 0 R/Resources<</Font<</F1 5 0 R>>>>>>",
    `<</Length ${stream.length}>>\nstream\n${stream}\nendstream`,
    "<</Type/Font/Subtype/Type1/BaseFont/Helvetica>>",
  ];
  const body = objects.map((object, index) => `${index + 1} 0 obj\n${object}\nendobj\n`).join("");
  return `%PDF-1.4\n${body}trailer\n<</Root 1 0 R>>\n%%EOF\n`;
}

export function docxWith(...paragraphs) {
  const body = paragraphs.map((text) => `<w:p><w:r><w:t>${text}</w:t></w:r></w:p>`).join("");
  const namespace = "http://schemas.openxmlformats.org/wordprocessingml/2006/main";
  return zipOf(
    "word/document.xml",
    Buffer.from(`<w:document xmlns:w="${namespace}"><w:body>${body}</w:body></w:document>`),
  );
}

function zipOf(name, content) {
  const u16 = (...values) => Buffer.from(Uint16Array.from(values).buffer);
  const u32 = (...values) => Buffer.from(Uint32Array.from(values).buffer);
  const packed = deflateRawSync(content);
  const facts = [u16(20, 0, 8, 0, 0), u32(crc32(content), packed.length, content.length), u16(name.length, 0)];
  const entry = Buffer.concat([u32(0x04034b50), ...facts, Buffer.from(name), packed]);
  const index = Buffer.concat([u32(0x02014b50), u16(20), ...facts, u16(0, 0, 0), u32(0, 0), Buffer.from(name)]);
  return Buffer.concat([entry, index, u32(0x06054b50), u16(0, 0, 1, 1), u32(index.length, entry.length), u16(0)]);
}
