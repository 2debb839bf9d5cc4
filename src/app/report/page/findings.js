// The findings, with their search and filters.

const placeOf = (finding) => [finding.file, finding.line, finding.column].filter(isPresent).join(":");

// Indentation that all the lines share is left out.
function excerptOf({excerpt, line}) {
  const {above, below, before = "", token = "", after = ""} = excerpt;
  const indent = Math.min(...[...above, before, ...below].map((text) => /^ */.exec(text)[0].length));
  const row = (kind, offset, ...text) => el(`div.${kind}`, el("span.number", line + offset), el("code", text));
  return el("div.excerpt",
            above.map((text, i) => row("line", i - above.length, text.slice(indent))),
            row("line.own", 0, before.slice(indent), token && el("mark", token), after),
            below.map((text, i) => row("line", i + 1, text.slice(indent))));
}

class FindingList {
  constructor(summary, findings) {
    this.targets = summary.targets;
    this.findings = LEVELS.flatMap((level) => findings.filter((finding) => finding.level === level));
    this.scope = null;  // a row of the matrix
    for (const finding of findings) {
      const texts = [placeOf(finding), finding.subject, finding.via, finding.message, finding.hint, finding.rule];
      finding.searched = texts.join("\n").toLowerCase();
    }
    const list = el("ol.findings");
    this.pager = new Pager(list, (finding) => this.render(finding), 50, 200);
    this.status = el("p.status", {id: "shown", role: "status"});
    this.clearButton = el("button.link", {id: "clear", type: "button", onclick: () => this.clear()}, "Clear filters");
    this.empty = el("p.card.empty", findings.length ? "No finding matches." : "There are no findings.");
    const toolbar = this.makeToolbar();
    this.element = section("findings", "Findings", el("div.shown", this.status, this.clearButton),
                           findings.length > 0 && toolbar, list, this.empty, this.pager.button);
    this.update();
  }

  makeToolbar() {
    const update = () => this.update();
    const totals = countLevels(this.findings);
    const rules = [...new Set(this.findings.map((finding) => finding.rule).filter(Boolean))].sort();
    this.search = searchBox("search", "Search findings", update);
    this.levels = LEVELS.filter((level) => totals[level]).map((level) => {
      const box = el("input", {id: `level-${level}`, type: "checkbox", checked: "checked", onchange: update});
      return {level, box, count: el("span.count")};
    });
    this.rule = select("rule", "Rule", [["", "All rules"], ...rules.map((rule) => [rule, rule])], update);
    const releases = this.targets.map((name, i) => [i, name]);
    this.target = select("target", "Release", [["", "All releases"], ...releases], update);
    const names = {error: "Errors", warning: "Warnings", note: "Notes"};
    const toggles = this.levels.map(({level, box, count}) => el("label.toggle", box, icon(level), names[level], count));
    return el("div.toolbar", {role: "search"}, el("div.search", this.search, el("kbd", {"aria-hidden": "true"}, "/")),
              toggles, rules.length > 1 && this.rule, this.targets.length > 1 && this.target);
  }

  render(finding) {
    const isForSome = finding.targets.length > 0 && new Set(finding.targets).size < this.targets.length;
    const subject = !finding.message?.startsWith(finding.subject) && finding.subject;
    const place = placeOf(finding), message = el("p.message", finding.message);
    const facts = [["on", isForSome && targetRanges(this.targets, finding.targets)], ["via", finding.via]]
        .filter(([, text]) => text);
    return el(`li.card.finding.${finding.level}`,
              finding.rule && el("span.rule", finding.rule),
              el("div.top", el("span.level", icon(finding.level), finding.level), subject && el("strong", subject),
                 place ? el("span.place", place) : message),
              place && message,
              finding.excerpt && excerptOf(finding),
              finding.hint && el("p.hint", el("strong", "Hint "), finding.hint),
              facts.length > 0 && el("p.facts", facts.map(([word, text]) => el("span", `${word} `, el("b", text)))));
  }

  update() {
    const words = wordsOf(this.search), rule = this.rule.value, target = this.target.value;
    const matching = this.findings.filter((finding) =>
        (!this.scope || this.scope.findings.has(finding)) && (!rule || finding.rule === rule) &&
        (!target || holdsFor(finding, Number(target))) && words.every((word) => finding.searched.includes(word)));
    const counts = countLevels(matching);
    for (const {level, count} of this.levels) fill(count, number(counts[level]));
    const wanted = this.levels.filter(({box}) => box.checked).map(({level}) => level);
    const shown = matching.filter((finding) => wanted.includes(finding.level));

    const isFiltered = Boolean(this.scope || words.length || rule || target || wanted.length < this.levels.length);
    fill(this.status, isFiltered && `${number(shown.length)} of `, counted(this.findings.length, "finding"),
         this.scope && `, in ${this.scope.name}`);
    this.clearButton.hidden = !isFiltered;
    this.empty.hidden = shown.length > 0;
    this.pager.show(shown);
  }

  // Shows just a row of the matrix, if there is one, and just a target, unless its index is negative.
  narrowTo(scope, target) {
    this.scope = scope;
    this.search.value = this.rule.value = "";
    this.target.value = target < 0 || this.targets.length < 2 ? "" : target;
    for (const {box} of this.levels) box.checked = true;
    this.update();
    this.element.querySelector(".finding, .empty").scrollIntoView({block: "nearest"});
  }

  clear() {
    this.narrowTo(null, -1);
    this.search.focus();
  }
}
