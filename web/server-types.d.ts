/** The page takes its types from the server's source, which passes this option to Node's `fetch`. */
interface RequestInit {
  dispatcher?: unknown;
}
