// The field for a sub-class's name, and all that follows from what is typed there.

/** Takes a suggested name as it is, and goes on to the next field. */
function leaveName(group, input) {
  if (subclassOf(group).isSuggested) rename(group.number, input.value);
  const next = () => {
    const fields = [...document.querySelectorAll(".naming input")];
    return fields[fields.indexOf(input) + 1];
  };
  if (!next()) byId("more-classes")?.click();
  (next() ?? byId("save")).focus();
}

function nameField(group) {
  const { number } = group;
  const input = h("input", {
    id: `name-${number}`,
    dir: "auto",
    placeholder: `sub-class ${number}`,
    autocomplete: "off",
    "aria-label": `Name of sub-class ${number}`,
    oninput: () => rename(number, input.value),
    onfocus: () => subclassOf(group)?.isSuggested && input.select(),
    onblur: () => store.leaveField(),
    onkeydown: ({ key, isComposing }) => key === "Enter" && !isComposing && leaveName(group, input),
  });
  return follow(input, () => subclassOf(group), (subclass) => {
    if (input.value.trim() !== nameOf(group)) input.value = nameOf(group);
    input.classList.toggle("suggested", subclass?.isSuggested === true);
  });
}

/** By number, another sub-class of its class to which the user has given the same name. */
let twins = new Map();

function findTwins() {
  const alike = Map.groupBy([...groups.values()].filter(isNamed), (group) => `${group.owner.id} ${foldedText(nameOf(group))}`);
  const pairs = [...alike.values()].filter(({ length }) => length > 1);
  twins = new Map(pairs.flatMap((all) => all.map((group) => [group.number, all.find((other) => other !== group)])));
}

function twinOffer(group) {
  const twin = () => twins.get(group.number);
  const show = (number, own) => Object.assign(own, { hidden: number < 0, textContent: `Merge with ${number}, which has this name too` });
  return follow(button(`twin-${group.number}`, "", () => mergeInto(group, twin())), () => twin()?.number ?? -1, show);
}

/** All that follows a name as it is typed. */
function refreshNames() {
  const all = inUse();
  findTwins();
  refreshTexts();
  byId("named").textContent = `${whole(all.filter((group) => !isNamed(group)).length)} of ${whole(all.length)} left to name`;
  drawToolbar();
}
