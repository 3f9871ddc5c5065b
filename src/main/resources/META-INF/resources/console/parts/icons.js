import { svg } from "../core/dom.js";

const RING = "M8 1.75a6.25 6.25 0 1 0 0 12.5a6.25 6.25 0 0 0 0-12.5";
const TRIANGLE = "M8 2 14.5 13.5h-13z";

// Each status has a shape of its own, so that none is told by colour alone.
const PATHS = {
  succeeded: `${RING}M5.3 8.2l1.9 1.9 3.5-3.9`,
  failed: "M5.4 1.75h5.2l3.65 3.65v5.2l-3.65 3.65H5.4L1.75 10.6V5.4zM5.9 5.9l4.2 4.2m0-4.2-4.2 4.2",
  running: "M8 1.75A6.25 6.25 0 1 1 1.75 8",
  queued: `${RING}M8 4.8V8l2.2 1.4`,
  cancelled: `${RING}M3.7 3.7l8.6 8.6`,
  skipped: "M3 4l4 4-4 4m5.5-8 4 4-4 4",
  unchanged: `${RING}M5.5 6.6h5m-5 2.8h5`,
  new: RING,
  warning: `${TRIANGLE}M8 6.5v3m0 2v.1`,
  play: "M4.5 2.8v10.4L13 8z",
  retry: "M13.3 9.5A5.5 5.5 0 1 1 12.6 5M13.2 1.9v3.4H9.8",
  download: "M8 2v8M4.8 7 8 10.2 11.2 7M2.5 13.5h11",
  upload: "M8 10.5v-8M4.8 5.5 8 2.3l3.2 3.2M2.5 13.5h11",
  lineage: "M1.5 6.3h3.5v3.4H1.5zM11 2h3.5v3.4H11zM11 10.6h3.5V14H11zM5 8h3m3-4.3H8v8.6h3",
  close: "M4 4l8 8m0-8-8 8",
  copy: "M5.5 5.5h8v8h-8zM10.5 3V2.5h-8v8H3",
  theme: "M13.8 9.6A6.1 6.1 0 1 1 6.4 2.2a4.9 4.9 0 0 0 7.4 7.4z",
  chevron: "M6 3.5 10.5 8 6 12.5",
};

export const icon = (name, place = {}) =>
  svg(
    "svg",
    { class: `icon icon-${name}`, viewBox: "0 0 16 16", width: 16, height: 16, "aria-hidden": "true", ...place },
    svg("path", { d: PATHS[name] }),
  );
