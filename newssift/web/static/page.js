// A page that Back takes from the browser's memory may show decisions, or a form, that no longer hold.
addEventListener("pageshow", (event) => event.persisted && location.reload());
