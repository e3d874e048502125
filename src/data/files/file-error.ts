import { InputError } from "../../errors.js";

const CAUSES: Record<string, string> = {
  ENOENT: "there is no such file. Check the path.",
  ENOTDIR: "a part of that path is a file, not a folder.",
  EEXIST: "a part of that path is a file, not a folder.",
  EISDIR: "it is a folder. Give the name of a file.",
  ENAMETOOLONG: "the name is too long.",
  EACCES: "permission denied.",
  EPERM: "permission denied.",
  EROFS: "the file system is read-only.",
  Z_BUF_ERROR: "the gzip data is cut off. Copy or download the file again.",
  Z_DATA_ERROR: "the gzip data is damaged. Copy or download the file again.",
};

/** An InputError in plain words for a fault that the user can mend; any other error as it is. */
export function explainFileError(action: "read" | "write", path: string, cause: unknown): unknown {
  const explanation = CAUSES[(cause as NodeJS.ErrnoException | undefined)?.code ?? ""];
  return explanation ? new InputError(`Cannot ${action} ${path}: ${explanation}`, { cause }) : cause;
}
