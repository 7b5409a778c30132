import { memo } from "react";
import ReactMarkdown, { type Components } from "react-markdown";
import remarkGfm from "remark-gfm";
import { printable } from "../lib/format.ts";
import { markdownBlocks } from "../lib/markdown-blocks.ts";
import { CopyButton } from "./buttons.tsx";
import { Pre } from "./code.tsx";
import "./markdown.css";

const PLUGINS = [remarkGfm];

/** Anything else would run a script, or lead into the app itself. */
function webAddress(url: string): string | undefined {
  return /^(https?:\/\/|mailto:)/i.test(url) ? url : undefined;
}

const COMPONENTS: Components = {
  a: ({ href, children }) =>
    href ? (
      <a href={href} title={href} target="_blank" rel="noreferrer">
        {children}
      </a>
    ) : (
      children
    ),
  // Fetching an image would tell its host whatever the model put in the address.
  img: ({ alt }) => <span className="muted">[image{alt && `: ${alt}`}]</span>,
  input: ({ checked }) => <span>{checked ? "☑" : "☐"}</span>,
  h1: "h2",
  // Prose needs its invisible characters, in many scripts. In code they could deceive.
  code: ({ children = "" }) => <code>{printable(String(children).replaceAll("\r\n", "\n"))}</code>,
  pre({ node, children }) {
    const [code] = node?.children ?? [];
    const [source] = code?.type === "element" ? code.children : [];
    return (
      <div className="code-block">
        <Pre>{children}</Pre>
        {source?.type === "text" && <CopyButton text={source.value} label="Copy the code" />}
      </div>
    );
  },
};

const Block = memo(({ text }: { text: string }) => (
  <ReactMarkdown remarkPlugins={PLUGINS} components={COMPONENTS} urlTransform={webAddress}>
    {text}
  </ReactMarkdown>
));

/** While text streams it is drawn block by block, so that only the last one is parsed again. */
export function Markdown({ text, streaming }: { text: string; streaming?: boolean }) {
  return (
    <div className="markdown">
      {(streaming ? markdownBlocks(text) : [text]).map((block, index) => (
        <Block key={index} text={block} />
      ))}
    </div>
  );
}
