import { delimiter, dirname, join } from "node:path";

const CERTIFICATES = ["SSL_CERT_FILE", "SSL_CERT_DIR", "NODE_EXTRA_CA_CERTS", "REQUESTS_CA_BUNDLE", "GIT_SSL_CAINFO"];
const REGISTRIES = ["GOPROXY", "GOSUMDB", "npm_config_registry", "NPM_CONFIG_REGISTRY", "PIP_INDEX_URL"];
const SETTINGS = ["LANG", "LC_ALL", "TZ", "GOROOT", "GOTOOLCHAIN", "JAVA_HOME", "VOLTA_HOME"];
/** The variables that locate a version manager or select a version. */
const VERSION_SETTING =
  /^(?:(?:PY|RB|NOD|GO|J|PL)ENV_(?:ROOT|VERSION)|(?:ASDF|MISE)_(?:\w+_VERSION|(?:DATA_)?DIR)|RUSTUP_(?:HOME|TOOLCHAIN))$/;
/** An address can carry a password or a token. */
const MAY_HOLD_SECRET = /[@?]/;

function inherited(names: string[]): Record<string, string> {
  const entries = names.flatMap((name) => {
    const value = process.env[name];
    return value && !MAY_HOLD_SECRET.test(value) ? [[name, value] as const] : [];
  });
  return Object.fromEntries(entries);
}

/** The files that the inherited variables name. */
export function certificatePaths(): string[] {
  return Object.values(inherited(CERTIFICATES)).filter((path) => path.startsWith("/"));
}

export interface Surroundings {
  path: string[];
  home: string;
  temporary: string;
  cache: string;
  gitConfig: string;
  curlConfig: string;
}

/** All that a command finds in its environment, but for the proxy. */
export function commandEnvironment({
  path,
  home,
  temporary,
  cache,
  gitConfig,
  curlConfig,
}: Surroundings): Record<string, string> {
  return {
    ...inherited([...CERTIFICATES, ...REGISTRIES, ...SETTINGS]),
    ...inherited(Object.keys(process.env).filter((name) => VERSION_SETTING.test(name))),
    PYENV_HOOK_PATH: join(import.meta.dirname, "pyenv-hooks"),
    PATH: path.join(delimiter),
    HOME: home,
    TMPDIR: temporary,
    TERM: "dumb",
    NO_COLOR: "1",
    PYTHONUNBUFFERED: "1",
    GIT_TERMINAL_PROMPT: "0",
    GIT_CONFIG_SYSTEM: gitConfig,
    CURL_HOME: dirname(curlConfig),
    XDG_CACHE_HOME: cache,
    GOCACHE: join(cache, "go-build"),
    GOPATH: join(cache, "go"),
    GOFLAGS: "-modcacherw",
    CARGO_HOME: join(cache, "cargo"),
    npm_config_cache: join(cache, "npm"),
    // These would ask for a host that the work does not need.
    npm_config_audit: "false",
    npm_config_fund: "false",
    npm_config_update_notifier: "false",
    PIP_DISABLE_PIP_VERSION_CHECK: "1",
  };
}
