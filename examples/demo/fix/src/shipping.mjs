const FREE_FROM = 50;

/** @param {number} total */
export function shipping(total) {
  return total >= FREE_FROM ? 0 : 5;
}

/** @param {number} total */
export function label(total) {
  return `$${shipping(total)}`;
}
