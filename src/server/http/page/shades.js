// The colours of the numbers.

/** From the least number to the greatest. */
const RAMP = [
  [255, 247, 188],
  [161, 218, 180],
  [65, 182, 196],
  [44, 112, 180],
  [30, 42, 120],
];

export const GRADIENT = `linear-gradient(to right, ${RAMP.map((colour) => `rgb(${colour})`)})`;

/** As WCAG 2 defines it. @param {number[]} colour */
function luminance(colour) {
  const [red, green, blue] = colour
    .map((part) => part / 255)
    .map((part) => (part <= 0.04045 ? part / 12.92 : ((part + 0.055) / 1.055) ** 2.4));
  return 0.2126 * red + 0.7152 * green + 0.0722 * blue;
}

/** A ground, and black or white to write on it. The better of those has a contrast of at least 4.58. @param {number} share from 0 to 1 */
export function shade(share) {
  const along = share * (RAMP.length - 1);
  const stop = Math.min(Math.floor(along), RAMP.length - 2);
  const colour = RAMP[stop].map((part, at) => Math.round(part + (RAMP[stop + 1][at] - part) * (along - stop)));
  const light = luminance(colour) + 0.05;
  return { ground: `rgb(${colour})`, ink: light / 0.05 > 1.05 / light ? "#000" : "#fff" };
}
