% A shop's refund policy. A request is one fact:
%   order(Order, Tier, Region, Category, Reason, State, DaysSinceDelivery, Quantity, UnitPrice)

:- dynamic order/9, flagged/1.

% The window is a fact, and goes wherever the rules go.
released(window_days/1).
window_days(30).

may_refund(Order, Amount) :-
    in_time(Order),
    returnable(Order),
    fit_to_return(Order),
    trusted(Order),
    amount(Order, Amount),
    within_limit(Order, Amount).

% What a request says.
tier(O, Tier) :- order(O, Tier, _, _, _, _, _, _, _).
region(O, Region) :- order(O, _, Region, _, _, _, _, _, _).
category(O, Category) :- order(O, _, _, Category, _, _, _, _, _).
reason(O, Reason) :- order(O, _, _, _, Reason, _, _, _, _).
state(O, State) :- order(O, _, _, _, _, State, _, _, _).
delivered_days_ago(O, Days) :- order(O, _, _, _, _, _, Days, _, _).
quantity(O, Quantity) :- order(O, _, _, _, _, _, _, Quantity, _).
unit_price(O, Price) :- order(O, _, _, _, _, _, _, _, Price).

% Whose fault it is.
our_fault(O) :- reason(O, defective).
our_fault(O) :- reason(O, wrong_item).
our_fault(O) :- reason(O, damaged_in_transit).
our_fault(O) :- reason(O, not_as_described).
change_of_mind(O) :- reason(O, unwanted).
change_of_mind(O) :- reason(O, wrong_size).
change_of_mind(O) :- reason(O, found_cheaper).

% How long there is.
in_time(O) :- delivered_days_ago(O, Days), window(O, Window), Days =< Window.
window(O, Days) :- ( special_window(O, Special) -> Days = Special ; window_days(Days) ).
special_window(O, 2) :- perishable(O).
special_window(O, 730) :- reason(O, defective), region(O, eu).
special_window(O, 365) :- reason(O, defective), under_warranty(O).
special_window(O, 14) :- change_of_mind(O), category(O, electronics).
special_window(O, 90) :- tier(O, gold).
special_window(O, 60) :- tier(O, business).

% Kinds of goods.
perishable(O) :- category(O, groceries).
perishable(O) :- category(O, flowers).
under_warranty(O) :- category(O, electronics).
under_warranty(O) :- category(O, furniture).
under_warranty(O) :- category(O, tools).
hygienic(O) :- category(O, cosmetics).
hygienic(O) :- category(O, underwear).
copyable(O) :- category(O, software).
copyable(O) :- category(O, music).
bulky(O) :- category(O, furniture).

% What can come back, and in what state.
returnable(O) :- \+ category(O, gift_card), ( our_fault(O) -> true ; change_of_mind(O), \+ final_sale(O) ).
final_sale(O) :- perishable(O).
final_sale(O) :- category(O, engraved).
final_sale(O) :- hygienic(O), \+ state(O, sealed).
final_sale(O) :- copyable(O), \+ state(O, sealed).
fit_to_return(O) :- ( our_fault(O) -> true ; once(saleable(O)) ).
saleable(O) :- state(O, sealed).
saleable(O) :- state(O, opened).
saleable(O) :- state(O, used), tier(O, gold).

% Who needs a person to look first.
trusted(O) :- \+ suspect(O).
suspect(O) :- flagged(O).
suspect(O) :- quantity(O, Quantity), Quantity > 20, \+ tier(O, business).
suspect(O) :- tier(O, guest), state(O, used), category(O, electronics).

% Money is counted in whole cents, so 3 times 19.99 is 59.97.
amount(O, Amount) :- paid(O, Paid), deduction(O, Fee), Amount is max(0, Paid - Fee) / 100.0.
paid(O, Cents) :- quantity(O, Quantity), unit_price(O, Price), Cents is Quantity * round(Price * 100).
deduction(O, Cents) :- ( waived(O) -> Cents = 0 ; aggregate_all(sum(Fee), fee(O, Fee), Cents) ).
waived(O) :- our_fault(O).
waived(O) :- tier(O, gold).
fee(O, Cents) :- category(O, electronics), state(O, opened), paid(O, Paid), Cents is Paid * 15 // 100.
fee(O, 2500) :- bulky(O).
fee(O, 900) :- region(O, overseas).

% What may be paid back with no person's approval.
within_limit(O, Amount) :- limit(O, Limit), Amount =< Limit.
limit(O, 100) :- tier(O, guest).
limit(O, 500) :- tier(O, member).
limit(O, 2000) :- tier(O, gold).
limit(O, 5000) :- tier(O, business).
