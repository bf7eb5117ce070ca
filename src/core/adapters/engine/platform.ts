const GO_NAMES: Record<string, string> = { x64: "amd64", ia32: "386", win32: "windows", sunos: "solaris" };

/** This machine, as the engines' releases and providers name it. */
export const PLATFORM = [process.platform, process.arch].map((name) => GO_NAMES[name] ?? name).join("_");
