import { globSync, readFileSync } from "node:fs";
import { join } from "node:path";

const LIBRARY = join(import.meta.dirname, "../../node_modules/@cfworker/json-schema");

const OTHER_LANGUAGES = String.raw`
type Row struct {
	Name string ${"`"}json:"name"${"`"}
}
func main() {
	fmt.Printf("%d rows\n", len(map[string]int{"a": 1, "b": 2}))
}
def load(path, sep=", "):
    """Read the rows, and don't fail."""
    rows = re.findall(r"\d+\.\w+", open(path).read())
    return {"file": path, 'rows': [sep.join(["a", "b"]), rows]}
for f in "$(dirname "$0")"/*.txt; do
	printf '%s\t"%s"\n' "$f" \
	  "done"
done
<p class="note" title="">It's a 5" nail &amp; a <b>hammer</b>.</p>
case $1 in *\'*) echo \"$1 ;; esac
print qq{done\n};
\textbf{bold} costs ${"\\$"}{price}
set DIR=C:\Tools\new\
echo \"$1\" and \"$2\"
CFLAGS = -DNAME=\"app\"
quoted = /\"(.*)\"/
curl -d {\"a\":1} $url
git commit -m \"$message\"
M\"uller and G\"odel
echo \'a\' b
sep = '\"' + name + '\"'
naïve: "日本語 😀"
`;

/** The lines of real files: a library's code, manifest and prose, and a sample of other languages. */
export const SOURCES = [
  ...globSync(["dist/esm/{format,pointer,output}.js", "package.json", "README.md"], { cwd: LIBRARY })
    .toSorted()
    .map((path) => readFileSync(join(LIBRARY, path), "utf8")),
  OTHER_LANGUAGES,
  OTHER_LANGUAGES.replaceAll("\n", "\r\n"),
].map((text) => text.split("\n"));
