import { Cell } from "./cell.ts";

const THEMES = ["system", "light", "dark"] as const;
const KEY = "pawl.theme";
type Theme = (typeof THEMES)[number];

export const theme = new Cell<Theme>("system");
theme.watch((chosen) => {
  document.documentElement.dataset.theme = chosen;
});

try {
  theme.set(THEMES.find((name) => name === localStorage.getItem(KEY)) ?? "system");
  theme.watch((chosen) => localStorage.setItem(KEY, chosen));
} catch {
  // With storage refused, a choice lasts until the page is reloaded.
}

export function nextTheme(): void {
  theme.set(THEMES[(THEMES.indexOf(theme.value) + 1) % THEMES.length] ?? "system");
}
