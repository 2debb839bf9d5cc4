// The map of policies against clusters, and the Ansible jobs.
//
// The data has `clusters`, `policies` and `jobs`. A policy has `states`, and for each cluster a cell, the index of
// one. A state has a kind, lines that say why, and perhaps an action and a change. Clusters that look alike share a
// row, which is what keeps a fleet of thousands readable.

// The most pressing first. Each has a tone and a name.
const KINDS = {
  violated: ["error", "NonCompliant"],
  broken: ["error.broken", "Templates fail"],
  unresolved: ["warning", "Templates unresolved"],
  pending: ["warning.pending", "Pending"],
  undecided: ["warning.undecided", "Undecided"],
  compliant: ["good", "Compliant"],
  enforce: ["strong", "Enforce"],
  inform: ["note.inform", "Inform"],
  absent: ["fine", "Not placed"],
};
const CHANGES = {added: "+", changed: "~", removed: "\u2212"};
const CELLS_AT_ONCE = 1000;

const stateOf = (policy, cluster) => policy.states[policy.cells[cluster.index]];
const fullName = (policy) => `${policy.namespace}/${policy.name}`;
const stateName = ({kind, action, change}) =>
    [KINDS[kind][1], action !== kind && action, change].filter(Boolean).join(", ");

function someNames(names, most) {
  const rest = names.length - most;
  return rest > 1 ? `${names.slice(0, most).join(", ")} and ${number(rest)} more` : names.join(", ");
}

// The labels that all of a row's clusters have, but not all of the fleet's.
function tellingLabels(clusters, commonplace) {
  return clusters[0].labels.filter((label) =>
      !commonplace.includes(label) && clusters.every((cluster) => cluster.labels.includes(label)));
}

class FleetMap {
  constructor({clusters, policies}) {
    Object.assign(this, {clusters, policies});
    this.prepare();
    this.head = el("tr");
    this.body = el("tbody");
    const rowsAtOnce = Math.max(5, Math.min(50, Math.floor(CELLS_AT_ONCE / policies.length)));
    this.pager = new Pager(this.body, (group) => this.row(group), rowsAtOnce);
    this.table = el("table.map", {"aria-labelledby": "map-title"}, el("thead", this.head), this.body);
    this.scroller = el("div.scroller", this.table);
    this.status = el("p", {id: "map-shown", role: "status"});
    this.details = el("div.details", {id: "why"});
    this.element = section("map", "Policies and clusters", el("div.shown", this.status), this.makeToolbar(),
                           el("div.card", this.scroller, this.pager.button, this.makeLegend(), this.details));
    this.update();
  }

  prepare() {
    this.clusters.forEach((cluster, index) => {
      cluster.index = index;
      cluster.searched = [cluster.name, ...cluster.labels].join("\n").toLowerCase();
    });
    this.commonplace = tellingLabels(this.clusters, []);
    this.states = this.policies.flatMap((policy) => policy.states);
    const kinds = Object.keys(KINDS), changes = Object.keys(CHANGES);
    for (const state of this.states) {
      state.rank = kinds.indexOf(state.kind);
      state.look = `${state.rank}${state.action?.[0] ?? ""}${CHANGES[state.change] ?? ""}`;
      state.urgency = KINDS[state.kind][0].startsWith("error") ? 2 : state.change ? 1 : 0;
    }
    this.kinds = kinds.filter((kind) => this.states.some((state) => state.kind === kind));
    this.changes = changes.filter((change) => this.states.some((state) => state.change === change));
  }

  makeToolbar() {
    const update = () => this.update();
    this.clusterSearch = searchBox("clusters", "Clusters, by name or label", update);
    this.policySearch = searchBox("policies", "Policies", update);
    this.only = select("only", "State", [["", "Any state"], ...this.kinds.map((kind) => [kind, KINDS[kind][1]]),
                                         ...this.changes.map((change) => [change, `Is ${change}`])], update);
    this.grouping = el("input", {id: "grouping", type: "checkbox", onchange: update});
    this.grouping.checked = this.clusters.length > 10;
    return el("div.toolbar", {role: "search"},
              el("div.search", this.clusterSearch, el("kbd", {"aria-hidden": "true"}, "/")),
              el("div.search", this.policySearch), this.only, el("label.option", this.grouping, "Group alike"));
  }

  makeLegend() {
    const key = legend(this.kinds.map((kind) => KINDS[kind]));
    key.append(...this.changes.map((change) => el("li", el(`b.change.${change}`, CHANGES[change]), change)));
    return key;
  }

  // The clusters and policies that the filters leave.
  matching() {
    const has = (words) => (text) => words.every((word) => text.includes(word));
    const isCluster = has(wordsOf(this.clusterSearch)), isPolicy = has(wordsOf(this.policySearch));
    const clusters = this.clusters.filter((cluster) => isCluster(cluster.searched));
    const policies = this.policies.filter((policy) => isPolicy(fullName(policy).toLowerCase()));
    const only = this.only.value;
    const isWanted = (policy, cluster) => {
      const {kind, action, change} = stateOf(policy, cluster);
      return kind === only || action === only || change === only;
    };
    if (!only) return [clusters, policies];
    return [clusters.filter((cluster) => policies.some((policy) => isWanted(policy, cluster))),
            policies.filter((policy) => clusters.some((cluster) => isWanted(policy, cluster)))];
  }

  update() {
    const [clusters, policies] = this.matching();
    const looks = (cluster) => policies.map((policy) => stateOf(policy, cluster).look).join();
    const groups = groupedBy(clusters, this.grouping.checked ? looks : (cluster) => cluster.index);
    for (const group of groups)
      group.urgency = policies.reduce((most, policy) => Math.max(most, stateOf(policy, group[0]).urgency), 0);
    groups.sort((a, b) => b.urgency - a.urgency || b.length - a.length);
    this.shown = {clusters, policies, groups};

    this.table.classList.toggle("wide", policies.length > 5);
    fill(this.head, el("th", "Clusters"), policies.map((policy) =>
        el("th", {scope: "col", title: fullName(policy)}, el("span.name", this.headingOf(policy)))));
    this.pager.show(groups);
    this.scroller.scrollTo(0, 0);
    this.resetGrid ??= asGrid(this.table, (cell) => this.choose(cell));
    this.resetGrid();
    const share = (some, all, ...words) =>
        (some.length < all.length ? `${number(some.length)} of ` : "") + counted(all.length, ...words);
    fill(this.status, share(clusters, this.clusters, "cluster"),
         groups.length < clusters.length && ` in ${counted(groups.length, "group")}`, ", ",
         share(policies, this.policies, "policy", "policies"));
    fill(this.details,
         el("p.why", groups.length ? "Choose a cell, a row or a column to see why." : "No cluster matches."));
  }

  // The namespace is given only where it tells two policies apart.
  headingOf(policy) {
    const hasNamesake = this.policies.some((other) => other !== policy && other.name === policy.name);
    return hasNamesake ? fullName(policy) : policy.name;
  }

  row(group) {
    const names = someNames(group.map((cluster) => cluster.name), 3);
    const labels = tellingLabels(group, this.commonplace).map((label) => label.replace(/^[^=]*\//, "")).join(" ");
    const cells = this.shown.policies.map((policy) => {
      const state = stateOf(policy, group[0]), [tone] = KINDS[state.kind];
      return el(`td.${tone}`, {"aria-label": stateName(state), title: `${policy.name}: ${stateName(state)}`},
                el("span.tile", icon(tone), state.change && el(`b.change.${state.change}`, CHANGES[state.change])));
    });
    return el("tr", el("th", {scope: "row", title: `${names}\n${labels}`},
                       el("span.name", group.length > 1 ? counted(group.length, "cluster") : names),
                       el("span.place", labels || (group.length > 1 && names))), cells);
  }

  choose(cell) {
    const group = this.shown.groups[cell.parentElement.rowIndex - 1], policy = this.shown.policies[cell.cellIndex - 1];
    if (!group && !policy) return;
    this.table.querySelector("[aria-selected]")?.removeAttribute("aria-selected");
    cell.setAttribute("aria-selected", "true");
    const clusters = group ?? this.shown.clusters, policies = policy ? [policy] : this.shown.policies;
    fill(this.details, el("h3", {role: "status"}, policy && fullName(policy), policy && group && " on ",
                          group && (group.length > 1 ? counted(group.length, "cluster") : group[0].name)),
         policy && el("p.place", policy.place), group && this.members(group), reasons(policies, clusters));
    this.details.scrollTop = 0;
    this.details.querySelector("h3").scrollIntoView({block: "nearest"});
  }

  // One cluster's labels, or the names of several, each of which leads to that cluster.
  members(group) {
    const list = el("ul.chips");
    if (group.length === 1)
      return [el("p.place", group[0].place), fill(list, group[0].labels.map((label) => el("li", el("code", label))))];
    const chip = (cluster) => el("li", el("button", {type: "button", onclick: () => this.goTo(cluster)}, cluster.name));
    return el("div.members", list, new Pager(list, chip, 12, 200).show(group).button);
  }

  goTo(cluster) {
    const heading = this.details.querySelector("h3");
    fill(this.details, fill(heading, cluster.name), this.members([cluster]), reasons(this.shown.policies, [cluster]));
    heading.tabIndex = -1;
    heading.focus();
  }
}

// An entry for each different thing that one of the policies has to say of the clusters.
function reasons(policies, clusters) {
  const entries = policies.flatMap((policy) => groupedBy(clusters, (cluster) => policy.cells[cluster.index])
      .map((alike) => ({policy, alike, state: stateOf(policy, alike[0])})));
  entries.sort((a, b) => Boolean(b.state.change) - Boolean(a.state.change) || a.state.rank - b.state.rank);
  const render = ({policy, alike, state}) => {
    const [tone] = KINDS[state.kind];
    return el(`li.${tone}`,
              el("div.top", el("span.level", icon(tone), stateName(state)),
                 policies.length > 1 && el("strong", fullName(policy)),
                 alike.length < clusters.length && el("span", someNames(alike.map((cluster) => cluster.name), 4))),
              state.lines.map((line) => el("p.why", line)));
  };
  const list = el("ul.reasons");
  return [list, new Pager(list, render, 20, 100).show(entries).button];
}

function jobList(jobs) {
  const render = (job) => el("li", el("details.card",
      el("summary", job.template, el("span.why", `for ${someNames(job.targets, 4) || "no cluster"}, `,
                                     `by PolicyAutomation ${job.automation} (${job.mode})`)),
      el("pre.excerpt", job.variables)));
  const list = el("ul.jobs");
  return section("jobs", "Ansible jobs that would start", null,
                 list, new Pager(list, render, 10, 50).show(jobs).button);
}

function fleetSections(fleet) {
  return [fleet.clusters.length > 0 && fleet.policies.length > 0 && new FleetMap(fleet).element,
          fleet.jobs.length > 0 && jobList(fleet.jobs)];
}
