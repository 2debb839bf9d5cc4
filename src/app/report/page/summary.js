// The verdict, and what was and was not checked.

function countLevels(findings) {
  const counts = {error: 0, warning: 0, note: 0};
  for (const finding of findings) counts[finding.level]++;
  return counts;
}

function verdict(summary, findings) {
  const {error, warning} = countLevels(findings);
  const headline = summary.headline ??
      (error ? counted(error, "error") : "No errors") + (warning ? `, ${counted(warning, "warning")}` : "");
  const bar = summary.shares.map((share) => {
    const part = el(`span.${share.tone}`);
    part.style.flexGrow = share.count;
    return part;
  });
  const key = summary.shares.map((share) => el(`li.${share.tone}`, el("strong", number(share.count)), " ", share.what));
  return el(`section.verdict.${summary.tone}`, {"aria-label": "Summary"},
            el("div.badge", icon(summary.tone)),
            el("div", el("h1", headline), el("p", summary.detail)),
            bar.length > 0 && el("div.shares", el("div.bar", {"aria-hidden": "true"}, bar), el("ul", key)));
}

function checkedItem(item) {
  return el("li", icon(item.tone), el("span.what", item.what),
            item.remark && el(`span.remark.${item.tone}`, item.remark),
            item.count && el("span.count", number(item.count)));
}

// "example.com/v1 Widget" is turned around, since its end may not fit.
function uncheckedItem({what, count}) {
  const [, apiVersion, kind] = /^((?:\S+\/)?v\d\w*) (.+)$/.exec(what) ?? [];
  return el("li", el("span.what", {title: what}, kind ? [kind, " ", el("span", apiVersion)] : what),
            count && el("span.count", number(count)));
}

// On a narrow screen these stand above the findings, and so start closed.
function panel(id, title, ...children) {
  return el("details.card", {id, open: matchMedia("(min-width: 62rem)").matches && "open"},
            el("summary", title), children);
}

function pagedItems(items, firstSize, render) {
  const list = el("ul.items");
  return [list, new Pager(list, render, firstSize, 50).show(items).button];
}

// Each reason is given once, above the things that share it.
function uncheckedGroups(unchecked) {
  const render = (items) =>
      el("li.group", el("p.why", items[0].remark), pagedItems(items, 4, uncheckedItem));
  return pagedItems(groupedBy(unchecked, (item) => item.remark), 6, render);
}

function coverage({checked, unchecked, notes}) {
  const total = (items) => items.length > 0 && el("span.count", number(items.length));
  const firstSize = checked.length > 15 ? 10 : 15;  // All of a chart's checks fit.
  return el("aside", {"aria-label": "What was checked"},
            checked.length > 0 && panel("checked", "Checked", pagedItems(checked, firstSize, checkedItem)),
            panel("unchecked", ["Not checked", total(unchecked)],
                  unchecked.length ? uncheckedGroups(unchecked) : el("p.items.why", "Nothing was passed over.")),
            notes.length > 0 && panel("notes", ["Notes", total(notes)],
                                      pagedItems(notes, 6, (note) => el("li.group", el("p.why", note)))));
}
