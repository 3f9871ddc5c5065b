const THEME = "smelter.theme";

const systemTheme = () => (matchMedia("(prefers-color-scheme: dark)").matches ? "dark" : "light");

export function applyTheme() {
  document.documentElement.style.colorScheme = localStorage.getItem(THEME) ?? "";
}

/** Switching back to what the system prefers follows the system again. */
export function switchTheme() {
  const other = (localStorage.getItem(THEME) ?? systemTheme()) === "dark" ? "light" : "dark";
  if (other === systemTheme()) {
    localStorage.removeItem(THEME);
  } else {
    localStorage.setItem(THEME, other);
  }
  applyTheme();
}
