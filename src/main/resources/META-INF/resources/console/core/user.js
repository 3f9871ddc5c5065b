import { get } from "./api.js";

const ROLES = ["viewer", "operator", "data"];

/** Who is signed in: `{name, role}`, or null until the service has said. With no tokens set, the name is null. */
export let user = null;

export async function identify() {
  user ??= await get(["me"]);
}

export function forgetUser() {
  user = null;
}

export const hasRole = (role) => user !== null && ROLES.indexOf(user.role) >= ROLES.indexOf(role);
