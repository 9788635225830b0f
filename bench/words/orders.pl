% What is known of the rulebook's customers, beside the rulebook.

account_manager(acme, ines).
account_manager(birch, tomas).
account_manager(cobalt, ines).
account_manager(delta, yusuf).
industry(acme, aerospace).
industry(birch, furniture).
industry(cobalt, mining).
industry(delta, catering).
credit_limit(acme, 250000).
credit_limit(birch, 90000).
credit_limit(cobalt, 30000).
credit_limit(delta, 5000).
remark(acme, 'Threatened to move to a rival unless prices fall').
remark(birch, 'Warehouse flooded in March and stock was ruined').
remark(cobalt, 'Invoices are always settled weeks after the due date').
remark(delta, 'Wants all paperwork in French').
remark(o2, 'Two crates arrived crushed').
remark(o3, 'Held at the border for missing customs forms').
remark(o5, 'Buyer asked to call it off').
remark(o6, 'Must be kept below four degrees in transit').

over_limit(O) :- order_rec(O, C, Gross, _, _, _), credit_limit(C, Limit), Gross > Limit.
handled_by(O, Manager) :- order_rec(O, C, _, _, _, _), account_manager(C, Manager).
