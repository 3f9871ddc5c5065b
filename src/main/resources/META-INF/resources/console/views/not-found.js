import { ApiError } from "../core/api.js";
import { errorState } from "../parts/states.js";

export const notFound = {
  title: () => "Not found",
  load: async () => null,
  render: () => errorState(new ApiError(404, { detail: "The console has no page at this address." })),
};
