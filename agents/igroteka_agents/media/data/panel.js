// A seat's figures at one step. All text goes in as text: names come from users.

const LIKELIEST = 5; // choices that are listed, of an action of one part

function make(tag, className = "", text = "") {
  return Object.assign(document.createElement(tag), { className, textContent: text });
}

function worded(number) {
  const digits = Math.abs(number) >= 100 ? { maximumFractionDigits: 0 } : { maximumSignificantDigits: 3 };
  return number === undefined ? "\u2013" : number.toLocaleString("en", digits);
}

// `choices` each have a name, a chance in thousandths, and whether they were taken.
function chanceRow(named, choices) {
  const bar = make("div", "bar");
  for (const { name, chance, chosen } of choices) {
    const piece = make("span", chosen ? "chosen" : "", !chosen && choices.length > 1 && chance > 50 * (name.length + 1) ? name : "");
    piece.style.width = `${chance / 10}%`;
    piece.title = `${name}: ${chance / 10}%`;
    bar.append(piece);
  }
  const label = Object.assign(make("span", "name", named.name), { title: named.name });
  return [label, bar, make("span", "percent", `${Math.round(named.chance / 10)}%`)];
}

function chanceRows(parts, action, chances) {
  let at = 0;
  const all = parts.map((names, part) =>
    names.map((name, choice) => ({ name, chance: chances[at++], chosen: choice === action[part] })));
  if (all.length > 1) return all.flatMap((choices, part) => chanceRow(choices[action[part]], choices));
  const ranked = all[0].filter((choice) => choice.chance || choice.chosen).sort((a, b) => b.chance - a.chance);
  const rank = ranked.findIndex((choice) => choice.chosen);
  const listed = [...ranked.slice(0, LIKELIEST - 1), ...ranked.slice(Math.max(rank, LIKELIEST - 1)).slice(0, 1)];
  return listed.flatMap((choice) => chanceRow(choice, [choice]));
}

// Returns the panel, its canvases with their boxes in the video, and `show(step)`.
function makePanel(episode, seat, place) {
  const panel = document.getElementById("panel").content.firstElementChild.cloneNode(true);
  const part = (name) => panel.querySelector(`.${name}`);
  panel.classList.add(`seat-${place}`, episode.parts.length > 1 ? "many" : "few");
  panel.classList.toggle("thinks", seat.chances.length > 0);
  panel.querySelector("h2").textContent = seat.side ? `${seat.side}: ${seat.name}` : seat.name;
  part("value").parentNode.hidden = !seat.values.length;
  part("sights").hidden = !seat.sights.length;
  const pictures = seat.sights.map((box) => [part("sights").appendChild(make("canvas")), box]);
  const stats = Object.entries(seat.stats)
    .filter(([name, column]) => name === episode.main_stat || column.some(Boolean))
    .map(([name, column]) => {
      const row = part("stats").appendChild(make("div", name.length + worded(column.at(-1)).length > 16 ? "wide" : ""));
      row.append(make("dt", "", name));
      return [row.appendChild(make("dd")), column];
    });

  function show(step) {
    const action = seat.actions[step], waits = action === null, chances = !waits && seat.chances[step];
    part("reward").textContent = worded(step ? seat.rewards[step] : undefined);
    part("return").textContent = worded(seat.returns[step]);
    part("value").textContent = worded(waits ? undefined : seat.values[step]);
    part("action").textContent = action
      ? action.map((choice, index) => episode.parts[index][choice]).join(", ")
      : waits ? "none: it is the other's move"
      : `none: the ${episode.ended ? "episode is over" : "recording ends here"}`;
    part("chances").replaceChildren(...(chances ? chanceRows(episode.parts, action, chances) : []));
    for (const [cell, column] of stats) cell.textContent = worded(column[step]);
  }
  return { panel, pictures, show };
}
