# pyenv rewrites its shims after `pip install`. They are read-only in the sandbox, so pip would exit with status 1.
pyenv-rehash() { :; }
export -f pyenv-rehash
