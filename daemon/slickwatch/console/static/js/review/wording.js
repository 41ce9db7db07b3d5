// How a scene, a region and a verdict are put into words, on the screen and on paper.

import { h } from "../dom.js";
import * as format from "../format.js";

const VERDICTS = { oil: "Oil", "look-alike": "Look-alike", unsure: "Unsure" };
const STANDINGS = { alert: "To review", possible: "Possible", under: "Under theta", muted: "Muted" };
const OUTCOMES = { alert: "Alert", muted: "Muted", possible: "Possible", not_judged: "Not judged", clean: "Clean" };
const UNJUDGED = { calm: "were too calm for oil to show", rough: "were too rough for oil to show", ice: "were covered by ice", no_data: "had no data" };
const FLAGS = { calm: "in calm water", coast: "near the coast", scene_edge: "cut by the scene's edge",
  ice: "in sea ice", dark_under_wind: "dark under a fresh wind, so no calm" };
const CONDITIONS = { weather: "Weather", sea_ice: "Sea ice" };

/** Whether the search put the region before a person. */
export const isAwaited = (region) => ["alert", "possible"].includes(region.standing);

/** A verdict from an earlier search of the scene is shown, and waits to be confirmed. */
export const isOpen = (region) => isAwaited(region) && region.label?.region_id !== region.id;

/** The name of the region's colour in the style sheet. */
export const stateOf = (region) => (isOpen(region) ? region.standing : (region.label?.verdict ?? region.standing));

export const stateChip = (state) => h(`span.chip.${state}`, VERDICTS[state] ?? STANDINGS[state]);

export const outcomeWords = (report) => OUTCOMES[report.outcome];

export const verdictWords = ({ verdict, kind }) => `${VERDICTS[verdict]}${kind ? ` (${kind.replace("-", " ")})` : ""}`;

export const verdictText = (label) => `${verdictWords(label)}, by ${label.who}, ${format.time(label.at)}`;

export const placeText = (region) => (region.centre ? format.position(region.centre) : format.pixel(region.pixel_centre));

export const sceneLine = ({ acquired, platform, kind, polarisation, sea_km2 }) =>
  [format.time(acquired) ?? "Time of acquisition unknown", platform ?? kind, polarisation, `${format.size(sea_km2)} km² of sea`]
    .filter(Boolean).join(" · ");

export const sceneCautions = ({ scene, reason }) => [
  reason,
  ...Object.entries(scene.unjudged_km2).map(([cause, km2]) => !reason && km2 >= 1 && `${format.size(km2)} km² ${UNJUDGED[cause]}.`),
  ...scene.assumptions,
  ...Object.entries(CONDITIONS).map(([name, title]) =>
    ["missing", "failed"].includes(scene.context?.[name]?.state) && `${title} was not used. ${scene.context[name].note}`),
].filter(Boolean);

export const letterOf = (index) => "ABCDE"[index];

/** The address changes with an update, because browsers keep pictures. */
export const closeUpOf = (report, region) =>
  `api/reports/${report.id}/close-ups/${region.rank}${report.updated ? `?updated=${encodeURIComponent(report.updated)}` : ""}`;

function sourceLine({ sources: [best], sources_note }) {
  const lead = best && (best.likely ? `Likely ${best.text}.` : `None stands out; the best fit is ${best.text}.`);
  return sources_note && [lead ?? "None found.", sources_note].join(" ");
}

export function regionFacts(region) {
  const [nearest] = region.bright_targets;
  const target = nearest && `${format.size(nearest.distance_km)} km away${nearest.likely_source ? ", at its end" : ""}`;
  return [
    ["Confidence", region.confidence],
    ["Position", placeText(region)],
    ["Size", `${format.size(region.area_km2)} km², ${format.size(region.length_km)} × ${format.size(region.width_km)} km`],
    ["Contrast", region.contrast_db != null ? `${Math.abs(region.contrast_db)} dB darker`
      : region.contrast_sigma != null && `${Math.abs(region.contrast_sigma)} σ darker`],
    ["Wind", region.wind_m_s == null ? "unknown" : `${region.wind_m_s} m/s (${Math.round(region.wind_m_s * 1.944)} kn)`],
    ["Model wind", region.weather?.wind_m_s != null && `${region.weather.wind_m_s} m/s from ${region.weather.wind_from_deg}°`],
    ["Current", region.weather?.current_m_s != null && `${region.weather.current_m_s} m/s towards ${region.weather.current_to_deg}°`],
    ["Sea ice", region.ice_concentration > 0 && `${Math.round(100 * region.ice_concentration)}%`],
    ["Land", format.measure(region.distance_to_land_km, "km away")],
    ["Bright target", target],
    ["Source", sourceLine(region)],
    ["Zones", region.zones.join(", ")],
    ["Flags", region.flags.map((flag) => FLAGS[flag] ?? flag).join(", ")],
    ["Drift", region.drift?.text],
    ["Earlier", region.history?.text],
  ];
}
