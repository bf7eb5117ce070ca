/** What git records about a file, a symbolic link or a submodule. */
export interface Entry {
  mode: string;
  id: string;
}
