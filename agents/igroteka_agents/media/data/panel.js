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
function chanceRow(label, named, choices) {
  const bar = make("div", "bar"), percent = (choice) => `${Math.round(choice.chance / 10)}%`;
  for (const { name, chance, chosen } of choices) {
    const piece = make("span", chosen ? "chosen" : "", !chosen && choices.length > 1 && chance > 60 * (name.length + 1) ? name : "");
    piece.style.width = `${chance / 10}%`;
    piece.title = `${name}: ${chance / 10}%`;
    bar.append(piece);
  }
  const all = make("span", "all", choices.map((choice) => `${choice.name}:\u00a0${percent(choice)}`).join(", "));
  return [make("span", "name", label), bar, make("span", "percent", percent(named)), all];
}

function chanceRows(parts, action, chances) {
  let at = 0;
  const all = parts.map(({ choices }, part) =>
    choices.map((name, choice) => ({ name, chance: chances[at++], chosen: choice === action[part] })));
  if (all.length > 1) {
    const taken = all.map((choices, part) => choices[action[part]]);
    return all.flatMap((choices, part) => chanceRow(`${parts[part].name}: ${taken[part].name}`, taken[part], choices));
  }
  const ranked = all[0].filter((choice) => choice.chance || choice.chosen).sort((a, b) => b.chance - a.chance);
  const rank = ranked.findIndex((choice) => choice.chosen);
  const listed = [...ranked.slice(0, LIKELIEST - 1), ...ranked.slice(Math.max(rank, LIKELIEST - 1)).slice(0, 1)];
  return listed.flatMap((choice) => chanceRow(choice.name, choice, [choice]));
}

// Returns the panel, its canvases with their boxes in the video, and `show(step, playsOut)`.
function makePanel(episode, seat, place) {
  const panel = document.getElementById("panel").content.firstElementChild.cloneNode(true);
  const part = (name) => panel.querySelector(`.${name}`);
  panel.classList.add(`seat-${place}`, episode.parts.length > 1 ? "many" : "few");
  panel.classList.toggle("thinks", seat.chances.length > 0);
  panel.querySelector("h2").textContent = seat.side ? `${seat.side}: ${seat.name}` : seat.name;
  part("value").parentNode.hidden = !seat.values.length;
  part("sights").hidden = !seat.sights.length;
  const pictures = seat.sights.map(({ caption, box }) => {
    const figure = part("sights").appendChild(make("figure"));
    figure.style.flex = `${box[2] / box[3]} 1 ${(70 * box[2]) / box[3]}px`;
    figure.append(make("canvas"), make("figcaption", "", caption));
    return [figure.firstChild, box];
  });
  const matters = (name) => name === episode.mainStat || episode.seats.some((each) => each.stats[name].some(Boolean));
  const width = (name) => name.length + Math.max(...episode.seats.map((each) => worded(each.stats[name].at(-1)).length));
  const stats = Object.keys(seat.stats).filter(matters).map((name) => {
    const row = part("stats").appendChild(make("div", width(name) > 16 ? "wide" : ""));
    row.append(make("dt", "", name));
    return [row.appendChild(make("dd")), seat.stats[name]];
  });

  function show(step, playsOut) {
    const action = seat.actions[step], waits = action === null, chances = !waits && seat.chances[step];
    part("reward").textContent = worded(step ? seat.rewards[step] : undefined);
    part("return").textContent = worded(seat.returns[step]);
    part("value").textContent = worded(waits ? undefined : seat.values[step]);
    part("tense").textContent = playsOut ? "the action that is playing out" : "next action";
    part("action").textContent = action ? episode.words[seat.said[step]]
      : waits ? "none: it is the other's move"
      : `none: the ${episode.ended ? "episode is over" : "recording ends here"}`;
    part("chances").replaceChildren(...(chances ? chanceRows(episode.parts, action, chances) : []));
    for (const [cell, column] of stats) cell.textContent = worded(column[step]);
  }
  return { panel, pictures, show };
}
