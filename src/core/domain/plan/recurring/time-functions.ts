// The engines' `timeadd` and `formatdate`, for a time in UTC.

export const RFC_3339 = "YYYY-MM-DD'T'hh:mm:ssZ";

const SECONDS: Record<string, number> = { h: 3600, m: 60, s: 1 };

export const isDuration = (text: string): boolean => /^-?(\d{1,8}(\.\d+)?[hms]){1,3}$/.test(text);

export function addDuration(time: Date, duration: string): Date {
  const parts = [...duration.matchAll(/([\d.]+)([hms])/g)];
  const seconds = parts.reduce((sum, [, count, unit = ""]) => sum + Number(count) * (SECONDS[unit] ?? 0), 0);
  return new Date(time.getTime() + (duration.startsWith("-") ? -seconds : seconds) * 1000);
}

export function formatDate(format: string, time: Date): string {
  const named = (options: Intl.DateTimeFormatOptions) => time.toLocaleString("en-US", { ...options, timeZone: "UTC" });
  const [year, hour] = [String(time.getUTCFullYear()), time.getUTCHours()];
  const numbers: Record<string, number> = {
    ...{ M: time.getUTCMonth() + 1, D: time.getUTCDate() },
    ...{ h: hour, H: hour % 12 || 12, m: time.getUTCMinutes(), s: time.getUTCSeconds() },
  };
  const words: Record<string, string> = {
    ...{ YYYY: year, YY: year.slice(2), AA: hour < 12 ? "AM" : "PM", aa: hour < 12 ? "am" : "pm" },
    ...{ MMMM: named({ month: "long" }), MMM: named({ month: "short" }) },
    ...{ EEEE: named({ weekday: "long" }), EEE: named({ weekday: "short" }) },
    ...{ ZZZZZ: "+00:00", ZZZZ: "+0000", ZZZ: "UTC", Z: "Z", "''": "'" },
  };
  return format.replace(
    /''|'((?:[^']|'')+)'|([a-zA-Z])\2*/g,
    (token, quoted: string | undefined) =>
      quoted?.replaceAll("''", "'") ??
      words[token] ??
      numbers[token.charAt(0)]?.toString().padStart(token.length, "0") ??
      token,
  );
}
