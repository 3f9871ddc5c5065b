import { count } from "../../core/format.js";
import { hrefWith } from "../../core/route.js";
import { pager } from "../../parts/blocks.js";

const PAGE_SIZE = 50;

/** The API's query for the page of rows or rejects that the URL names. */
export const pageQuery = ({ query }) => ({ offset: query.offset, limit: PAGE_SIZE });

export function offsetPager(page, total, route) {
  const offset = Number(route.query.offset ?? 0);
  return pager(`${count(offset + 1)} to ${count(offset + page.items.length)}${total ? ` of ${count(total)}` : ""}`, {
    Previous: offset > 0 && hrefWith(route, { offset: Math.max(0, offset - PAGE_SIZE) || null }),
    Next: page.next && hrefWith(route, { offset: offset + PAGE_SIZE }),
  });
}
