// Puts the page together.

function themeButton() {
  const root = document.documentElement, system = matchMedia("(prefers-color-scheme: dark)");
  const button = el("button.theme", {id: "theme", type: "button", "aria-label": "Dark theme", title: "Light or dark"},
                    icon("contrast"));
  const apply = (isDark) => {
    root.classList.toggle("dark", isDark);
    button.setAttribute("aria-pressed", isDark);
  };
  button.addEventListener("click", () => apply(!root.classList.contains("dark")));
  system.addEventListener("change", () => apply(system.matches));
  apply(system.matches);
  return button;
}

function masthead(summary) {
  const [product, ...words] = summary.command.split(" ");
  return el("header", el("div",
      el("a.skip", {href: "#findings-title"}, "Skip to the findings"),
      el("p", el("strong", product), el("span", words.join(" ")),
         summary.subject && el("span.subject", summary.subject)),
      themeButton()));
}

// "/" goes to the search box of the section that has the focus, or else to the page's first.
function onShortcut(event) {
  if (event.key !== "/" || event.ctrlKey || event.metaKey || event.target.matches("[type=search], select")) return;
  const boxIn = (element) => element?.querySelector("[type=search]");
  const box = boxIn(event.target.closest("section")) ?? boxIn(document);
  if (!box) return;
  event.preventDefault();
  box.focus();
  box.select();
}

function main() {
  const {summary, findings} = JSON.parse(document.getElementById("data").textContent);
  const list = new FindingList(summary, findings);
  fill(document.body, masthead(summary),
       el("main", verdict(summary, findings), summary.fleet && fleetSections(summary.fleet),
          el("div.columns", coverage(summary), el("div", releaseMatrix(summary, findings, list), list.element))),
       el("footer", `muster ${summary.version}`));
  document.addEventListener("keydown", onShortcut);
}

main();
