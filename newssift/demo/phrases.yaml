# What the made-up articles are put together from. A slot's choices have bars between them.
slots:
  body: council|water board|transport authority|health service|port authority|school board|audit office|energy regulator|housing
    agency|university|farmers' union|museum trust
  thing: bridge|reservoir|tram line|clinic|harbour wall|library|wind farm|vaccine store|ferry|power cable|market
    hall|bypass|sewage works|phone mast|seed bank|stadium|recycling plant
  place: Norwick|Ashby Vale|Port Ellery|Dunmarsh|Kelford|Upper Tarn|Wexcombe|Saltney Bay|Oxcliff
  day: Monday|Tuesday|Wednesday|Thursday|Friday
  month: January|March|April|June|September|October|November
  said: said|confirmed|reported|estimated|acknowledged|announced|noted
  paper: report|review|survey|statement|audit|briefing|budget paper
  changed: rose|fell|increased|declined|recovered|slipped
  measure: costs|visitor numbers|waiting times|repair bills|complaints|fares|emissions|staffing levels
  wild: shocking|terrifying|unbelievable|explosive|sinister|outrageous|secret|insane
  they: elites|insiders|so-called experts|puppet masters|bureaucrats|paid shills
  hid: buried|censored|covered up|deleted|silenced|faked|rigged
  truth: truth|evidence|real story|proof|hidden agenda|master plan
  shout: WAKE UP|SHARE THIS|Think about it|You have been warned|Ask yourself why|Do your own research
titles:
  reputable:
  - '{place} {body} approves {n} million for {thing}'
  - '{place} {thing} to reopen in {month} after {n}-day closure'
  - '{place} {paper} finds {thing} {measure} {changed} by {n}%'
  fake:
  - 'EXPOSED: the {wild} {truth} about the {place} {thing} that {they} {hid}'
  - '{n} {wild} facts about the {place} {thing} they don''t want you to know!'
  - You won't believe what the {place} {body} {hid} for {n} days
sentences:
  reputable:
  - The {body} {said} on {day} that {measure} at the {thing} {changed} by {n} percent since {month}.
  - According to a {paper} published on {day}, the {place} {thing} will need {n} weeks of work.
  - '"We expect {measure} to settle by {month}," a spokeswoman for the {body} {said} in a {paper}.'
  - The {body} in {place} did not respond to a request for comment on the {paper}.
  - Officials {said} that {n} sites near {place} were inspected in {month}, as {measure} {changed}.
  - A separate {paper} by the {body} {said} that the figures for the {thing} were provisional.
  fake:
  - The {they} have {hid} the {wild} {truth} about the {thing}, and you are paying for it!
  - '{shout}! Why else would the {body} have {hid} {n} {wild} files about {place}?'
  - Everyone knows that the {thing} is just part of their {wild} {truth}, but the media {hid} it.
  - We told you {n} times that the {they} in {place} would get the {truth} {hid}. {shout}!
  - This is absolutely {wild}, folks, and the {they} at the {body} hope you never see the {truth}.
  - '{shout}: our {wild} source saw the {thing} with his own eyes before it was {hid}...'
