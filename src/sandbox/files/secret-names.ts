/** Recognizes credential files, and their backup, editor and numbered copies, by name. All input is folded. */

const splitWords = (text: string) => text.trim().split(/\s+/);
const createAlternation = (names: string[]) => names.map(RegExp.escape).join("|");

/** Secret at the end of any name, so `.env` also covers `prod.env`, `#.env#` and `Copy of .env`. */
const SECRET_SUFFIXES = splitWords(`
  .env .netrc _netrc .npmrc .pypirc .pgpass .htpasswd .git-credentials .smbcredentials .vault-token .vault_pass
  .vault-pass .vault_password .vault-password .terraformrc .s3cfg .boto .dockercfg .dockerconfigjson .databrickscfg
  .sentryclirc .renviron .authinfo .msmtprc .fetchmailrc .ftpconfig .secret .secrets .kubeconfig .publishsettings
  .envrc .bash_history .zsh_history .psql_history .mysql_history
  .pem .key .p8 .p12 .pkcs12 .pfx .ppk .jks .bks .keystore .keytab .keychain .kdb .kdbx .ovpn .tfstate .tfvars`);

/** `STEM.EXTENSION`, with alternative extensions in braces. A `*` allows any text before or after the stem. */
const SECRET_FILES = splitWords(`
  id_rsa* id_dsa* id_ecdsa* id_ed25519* ssh_host_rsa_key ssh_host_ecdsa_key ssh_host_ed25519_key credentials kubeconfig
  *credentials.{json,csv} credentials.{toml,yaml,yml,xml,ini} credentials.tfrc.json secret.{json,toml}
  secrets.{json,yaml,yml,toml,ini,properties} client_secret*.json service-account*.json service_account*.json
  serviceaccountkey*.json *-firebase-adminsdk*.json *.key.json *.tfvars.json *_accesskeys.csv kaggle.json token.pickle
  .dev.vars .my.cnf .mylogin.cnf .pg_service.conf pgpass.conf rclone.conf terraform.rc secring.gpg vault_pass.txt
  key.properties keystore.properties local.settings.json cypress.env.json *.private.env.json wp-config.php
  sftp-config.json claude_desktop_config.json .claude.json logins.json key4.db wallet.dat .mcp.json
  gcp-key.json gcp_key.json sa-key.json sa_key.json private_key.{txt,json} private-key.{txt,json} privatekey.txt
  api_key.txt api-key.txt apikey.txt secret_key.txt`);

/**
 * Names whose stems are common words. They are secret except below `RESOURCE_DIRECTORY`, where they are translations,
 * contract interfaces or chart templates.
 */
const GENERIC_SECRET_FILES = splitWords(`
  auth.json token.json secret.{yaml,yml} pip.{conf,ini} env.{local,bak,backup,old,prod,development,staging}`);
const RESOURCE_DIRECTORIES = splitWords(`
  locale locales _locales i18n l10n lang langs languages translations messages templates schema schemas fixtures mocks
  __mocks__ testdata abi abis artifacts contracts tokens vendor`);
/** Also matches a parent that is named by a language tag, such as `en` or `pt-br`, or by a Solidity source file. */
const RESOURCE_DIRECTORY = new RegExp(
  `(?:^|/)(?:${createAlternation(RESOURCE_DIRECTORIES)})/|(?:(?:^|/)[a-z]{2}(?:[-_][a-z]{2})?|\\.sol)/[^/]*$`,
);

/** Everything at or below these paths is secret. */
const SECRET_PATHS = splitWords(`
  .ssh .gnupg .aws .azure .kube .oci .password-store .secrets .config/gcloud .config/gh .config/op .config/rclone
  .docker/config.json .m2/settings.xml .gradle/gradle.properties .composer/auth.json .codex/auth.json
  .cursor/mcp.json .vscode/mcp.json .huggingface/token .cache/huggingface/token`);

/**
 * Words that tools and people join to a name with `.`, `-` or `_`. File managers need no list: in every language they
 * add a space, a parenthesis or non-ASCII text.
 */
const COPY_WORDS = splitWords(`
  bak bk bkp bck backup old orig original prev previous new save saved tmp temp final v
  copy kopie copie copia kopia kopi kopio kopya alt neu sicherung ancien sauvegarde viejo antiguo vecchio oud
  base local remote conflict sync dev development test stage staging prod production live aws gcp google`);

/** Source code and documents, such as `vite.env.ts` and `slides.key.pdf`. */
const ORDINARY_EXTENSIONS = splitWords(`
  js jsx mjs cjs ts tsx mts cts vue svelte py pyc pyi ipynb rb php go rs java kt kts scala class cs fs swift m c cc cpp
  h hpp o dart lua pl r ex exs erl hs clj sh ps1 sql tf proto css scss html htm xml json yaml yml toml csv md mdx rst
  adoc tex pdf docx xlsx pptx odt svg png jpg jpeg gif`);

const SECRET_SUFFIX = new RegExp(
  `(?:${createAlternation(SECRET_SUFFIXES)})(?=(?:${createAlternation(COPY_WORDS)})?(?![a-z]))`,
  "g",
);
const ORDINARY_EXTENSION = new RegExp(`\\.(?:${createAlternation(ORDINARY_EXTENSIONS)})(?![a-z\\d])`);
/** `.env.json` and `.env.sh` hold variables too, so no extension makes such a name ordinary. */
const DOTENV_FILE = /^[^a-z\d]*\.env(?![a-z])/;
const TEMPLATE_OR_PUBLIC_KEY = /\.(?:example|sample|template|dist|pub)~?$|^(?:example|sample)\.env$/;
const FILE_MANAGER_TEXT = /[ (]|\P{ASCII}/u;
const SYNCTHING_CONFLICT = /\.sync-conflict-[\w-]+/;
const COPY_WORD_SET = new Set(COPY_WORDS);

interface NamePattern {
  stem: string;
  /** With its dot, or empty. */
  extension: string;
  allowsAnyPrefix: boolean;
  allowsAnyInfix: boolean;
}

function parseNamePatterns(pattern: string): NamePattern[] {
  const [, prefix, stem = "", infix, extensions] = /^(\*?)(.+?)(\*?)(?:\.\{?([a-z,]+)\}?)?$/.exec(pattern) ?? [];
  return (extensions?.split(",").map((extension) => `.${extension}`) ?? [""]).map((extension) => ({
    stem,
    extension,
    allowsAnyPrefix: prefix === "*",
    allowsAnyInfix: infix === "*",
  }));
}

const FILE_PATTERNS = SECRET_FILES.flatMap(parseNamePatterns);
const GENERIC_PATTERNS = GENERIC_SECRET_FILES.flatMap(parseNamePatterns);
const PATH_PATTERNS = SECRET_PATHS.map((path) => path.split("/").flatMap(parseNamePatterns));

/** Regular expression sources, one of which matches at the start of a word in each generic secret name. */
export const GENERIC_SECRET_SOURCES = [...Map.groupBy(GENERIC_PATTERNS, ({ stem }) => stem)].map(
  ([stem, patterns]) => `${stem}[^/]*(?:${createAlternation(patterns.map(({ extension }) => extension))})`,
);

/** Every other secret path contains one of these. Only those with a leading `*` or punctuation can follow a letter. */
export const SECRET_KEYWORDS = [
  ...SECRET_SUFFIXES,
  ...FILE_PATTERNS.map(({ stem, allowsAnyPrefix }) => (allowsAnyPrefix ? `*${stem}` : stem)),
  ...PATH_PATTERNS.map(([first]) => first?.stem ?? ""),
];

/** Whether `text`, added to a name, only marks a copy: `~`, `.2024-01-31`, `_old`, ` (1)`, `Kopie von `, `のコピー`. */
function isCopyMarker(text: string): boolean {
  if (FILE_MANAGER_TEXT.test(text)) return true;
  const words = text.replace(SYNCTHING_CONFLICT, "").match(/[a-z]+/g) ?? [];
  return words.every((word) => COPY_WORD_SET.has(word));
}

/** Whether a secret name is still secret with `suffix` appended. An unknown suffix, such as `.before-rotation`, is. */
function isCopySuffix(suffix: string): boolean {
  if (ORDINARY_EXTENSION.test(suffix)) return false;
  return !suffix.endsWith(".txt") || isCopyMarker(suffix.slice(0, -".txt".length));
}

function matchesName(name: string, { stem, extension, allowsAnyPrefix, allowsAnyInfix }: NamePattern): boolean {
  const stemIndex = name.indexOf(stem);
  if (stemIndex < 0) return false;
  const [prefix, rest] = [name.slice(0, stemIndex), name.slice(stemIndex + stem.length)];
  if (!allowsAnyPrefix && (/[a-z]$/.test(prefix) || !isCopyMarker(prefix))) return false;
  const extensionIndex = extension ? rest.indexOf(extension) : rest.replace(/\.sw[a-p]$/, "").length;
  if (extensionIndex < 0) return false;
  const [infix, suffix] = [rest.slice(0, extensionIndex), rest.slice(extensionIndex + extension.length)];
  const isInfixAllowed = allowsAnyInfix || (isCopyMarker(infix) && isCopyMarker(/^[a-z]*/.exec(infix)?.[0] ?? ""));
  if (!extension) return isInfixAllowed && !ORDINARY_EXTENSION.test(infix);
  return isInfixAllowed && isCopySuffix(suffix);
}

/** Whether the file at `path` is secret by its name. */
export function isSecretFile(path: string): boolean {
  const name = path.slice(path.lastIndexOf("/") + 1);
  if (TEMPLATE_OR_PUBLIC_KEY.test(name)) return false;
  return (
    DOTENV_FILE.test(name) ||
    name.matchAll(SECRET_SUFFIX).some((match) => isCopySuffix(name.slice(match.index + match[0].length))) ||
    FILE_PATTERNS.some((pattern) => matchesName(name, pattern)) ||
    (GENERIC_PATTERNS.some((pattern) => matchesName(name, pattern)) && !RESOURCE_DIRECTORY.test(path))
  );
}

/** Whether `path` is at or below a location that holds credentials, such as `.ssh` or `.ssh.bak`. */
export function isInSecretLocation(path: string): boolean {
  const names = path.split("/");
  return names.some(
    (name, start) =>
      name.includes(".") &&
      PATH_PATTERNS.some((patterns) =>
        patterns.every((pattern, offset) => matchesName(names[start + offset] ?? "", pattern)),
      ),
  );
}
