import { expect, test } from "vitest";
import { createRules, isPackagePath, isSecretPath } from "../../src/sandbox/files/rules.ts";
import { openScene } from "./scene.ts";

const splitWords = (text) => text.trim().split(/\s+/);

const SECRET_NAMES = splitWords(`
  .env .env.local prod.env server.key site.pem credentials.json secrets.yaml id_rsa .npmrc .netrc .pgpass .dev.vars
  terraform.tfvars terraform.tfvars.json terraform.tfstate client_secret_1.json .git-credentials kubeconfig .my.cnf
  .envrc .mcp.json`);

/** Each gets a name's stem and extension. A dotfile without a further dot has no extension. */
const COPY_NAMINGS = {
  "an appended suffix": (stem, extension) =>
    splitWords(`~ .bak .BAK .old .orig .save .1 .2024-01-31 .~1~ _backup -old .before-rotation .gz .txt .bak.2 2`)
      .filter((suffix) => stem !== "kubeconfig" || !/rotation|gz|txt/.test(suffix))
      .map((suffix) => stem + extension + suffix),
  "an editor": (stem, extension) =>
    ["#*#", ".#*", ".*.swp", "._*"].map((template) => template.replace("*", stem + extension)),
  "a file manager": (stem, extension) =>
    [" copy", " copy 2", " (1)", "(1)", " 2", " - Copy (2)", " - Kopie", " - Copie", " (copia)", " — копия", "のコピー"]
      .concat(["的副本", " 복사본", " (Ann's conflicted copy 2024-01-31)"])
      .flatMap((marker) => [stem + marker + extension, stem + extension + marker]),
  "a marker before the extension": (stem, extension) =>
    ["2", "_old", ".backup", "-2024-01-31", "_BACKUP_123", ".sync-conflict-20240131-120000-ABCDEF1"].map(
      (marker) => stem + marker + extension,
    ),
  "a prefix": (stem, extension) =>
    ["Copy of ", "Kopie von ", "Копия ", "old_", "2024-01-31-"].map((prefix) => prefix + stem + extension),
};

test.each(Object.entries(COPY_NAMINGS))("a copy of a secret that is named by %s is secret", (_, createNames) => {
  const names = SECRET_NAMES.flatMap((name) =>
    createNames(
      ...name
        .match(/^(.+?)(\.[^.]+)?$/)
        .slice(1)
        .map((part) => part ?? ""),
    ),
  );
  expect(names.filter((name) => !isSecretPath(`app/${name}`))).toEqual([]);
});

test("well-known credential files and copies of their directories are secret", () => {
  const paths = splitWords(`
    .env.json .envbak .s3cfg .terraformrc .Renviron .gem/credentials awsCredentials.json serviceAccountKey.json
    app-firebase-adminsdk-x1.json sa.key.json android/key.properties wp-config.php local.settings.json office.ovpn
    ann_accessKeys.csv secrets.prod.yaml .bash_history .m2/settings.xml .docker/config.json.bak .ssh.bak/config
    .aws-old/config .config/gh/hosts.yml .secrets/token`);
  expect([...paths, ".ssh copy/config", ".docker/config (1).json"].filter((path) => !isSecretPath(path))).toEqual([]);
});

test("source files, templates and documents are not secret", () => {
  const paths = splitWords(`
    env.ts env.d.ts env.py env.ts.bak vite.env.ts prod.env.js environment.yml .environment .env.example .env.sample
    example.env key.py keys.json monkey.txt api.key.ts a.key-value.txt slides.key.pdf index.keyboard id_rsa.pub
    credentials.py credentials.ts credentials_test.go CredentialsProvider.java credentials.schema.json
    credentials/index.js secrets.py secrets.md secrets.example.yaml external-secrets.yaml scan-secrets.yml
    locales/en/auth.json wp-config-sample.php vite.config.ts .aws-sam/build.toml .azure-pipelines/ci.yml .dockerignore
    .config/nvim/init.lua kubeconfig.go service.json mcp.ts main.tf README.md~ node_modules/a/server.key.bak`);
  const copies = ["env copy.ts", "key (1).py", "credentials copy.py", "Credentials policy.docx", "résumé.txt"];
  expect([...paths, ...copies].filter((path) => isSecretPath(path))).toEqual([]);
});

test("a granted directory with a secret's name does not open the secrets in it", () => {
  const rules = createRules({ permissions: { read: ["credentials", ".ssh", "*.key.bak"], write: [] } });
  const paths = ["credentials/notes.md", "credentials/site.pem", ".ssh/id_rsa", "server.key.bak"];
  expect(paths.map((path) => rules(path).read)).toEqual([true, false, true, true]);
});

test("a secret that another program runs is unreadable, and creating it needs the user", () => {
  const rules = createRules({ permissions: { read: ["**"], write: ["**"] } });
  for (const path of [".envrc", ".mcp.json", ".vscode/mcp.json"])
    expect(rules(path)).toMatchObject({ read: false, write: "ask", isAutorun: true });
});

test("search shows no copy of a secret", async () => {
  const names = [".env~", "#.env#", ".env copy", "prod.env.bak", "server.key.bak", "credentials (1).json"];
  const files = [...names, ".envrc", ".mcp.json", "terraform.tfvars.json", "env.ts"].map((name) => [name, "token"]);
  const { call } = await openScene(Object.fromEntries(files));
  expect(await call("search", { pattern: "token" })).toBe("env.ts:1: token");
});

test("isPackagePath matches whole segments", () => {
  const paths = ["node_modules", "a/node_modules/b", "lib/Site-Packages/c", "my_node_modules/a", "site-packages.md"];
  expect(paths.map(isPackagePath)).toEqual([true, true, true, false, false]);
});

test("credential files with generic names are secret, except among a project's resources", () => {
  const secretPaths = splitWords(`
    auth.json backend/auth.json token.json token.json.bak token(1).json pip.conf .venv/pip.ini k8s/secret.yaml
    gcp-key.json private_key.txt api_key.txt env.local env.bak env.production`);
  expect(secretPaths.filter((path) => !isSecretPath(path))).toEqual([]);
  const ordinaryPaths = splitWords(`
    .yarnrc.yml .flaskenv src/i18n/auth.json app/pt-BR/auth.json chart/templates/secret.yaml abi/Token.json
    out/Token.sol/Token.json tokens.json tokenizer.json author.json oauth.json auth.config.json env.local.ts
    env.production.js env.local.example pipeline.conf private_key.py auth/package.json`);
  expect(ordinaryPaths.filter((path) => isSecretPath(path))).toEqual([]);
});
