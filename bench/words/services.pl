% Software services, their teams, and what went wrong with them.

team_lead(red_team, noor).
team_lead(green_team, pavel).
team_lead(blue_team, quinn).
team_lead(amber_team, rosa).
on_call(red_team, sami).
on_call(green_team, tess).
on_call(blue_team, uma).
on_call(amber_team, viktor).
jurisdiction(lyon, france).
jurisdiction(porto, portugal).
jurisdiction(oslo, norway).
jurisdiction(graz, austria).
jurisdiction(leeds, britain).
jurisdiction(turin, italy).
jurisdiction(ghent, belgium).
jurisdiction(malmo, sweden).
budget_ceiling(40).
incident(cart_api, 'Shoppers were charged twice for one purchase').
incident(email_worker, 'Newsletters went straight to junk folders').
incident(media_store, 'The disk filled up overnight').
incident(profile_proxy, 'The TLS certificate lapsed and browsers showed warnings').
incident(ledger_indexer, 'Killed repeatedly after running out of RAM').
incident(fraud_api, 'Honest buyers were blocked as criminals').
incident(shipping_scheduler, 'Jobs ran an hour early when the clocks changed').
incident(review_ui, 'A secret token was committed to a public repository').
incident(catalog_cache, 'Old prices were shown for a day').
incident(invoice_worker, 'Sales tax was rounded the wrong way').

needs(A, B) :- depends_on(A, B).
needs(A, C) :- depends_on(A, B), needs(B, C).
page(Service, Person) :- owner(Service, Team), on_call(Team, Person).
accountable(Service, Person) :- owner(Service, Team), team_lead(Team, Person).
data_country(Service, Country) :- hosted_in(Service, City), jurisdiction(City, Country).
over_budget(Service) :- monthly_cost(Service, Cost), budget_ceiling(Most), Cost > Most.
yearly_cost(Service, Total) :- monthly_cost(Service, Cost), Total is 12 * Cost.
