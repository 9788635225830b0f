% What the policy must go on doing.

:- begin_tests(refunds).

% The refund for one request, or `refused`.
decision(Tier, Region, Category, Reason, State, Days, Quantity, Price, Decision) :-
    retractall(order(test, _, _, _, _, _, _, _, _)),
    assertz(order(test, Tier, Region, Category, Reason, State, Days, Quantity, Price)),
    ( may_refund(test, Amount) -> Decision = Amount ; Decision = refused ).

goods(C) :- member(C, [books, clothes, cosmetics, electronics, engraved, furniture, software, tools, underwear]).
fault(R) :- member(R, [defective, wrong_item, damaged_in_transit, not_as_described]).
whim(R) :- member(R, [unwanted, wrong_size, found_cheaper]).
customer(T) :- member(T, [guest, member, gold, business]).

test(our_fault_is_refunded_in_full, [forall((goods(C), fault(R), member(S, [opened, used]))), D == 59.97]) :-
    decision(member, us, C, R, S, 10, 3, 19.99, D).
test(sealed_goods_come_back, [forall((customer(T), whim(R), member(C, [books, cosmetics, software]))), D == 20.0]) :-
    decision(T, us, C, R, sealed, 30, 1, 20, D).
test(final_sales_do_not, [forall((customer(T), whim(R), member(C, [engraved, underwear, music]))), D == refused]) :-
    decision(T, us, C, R, opened, 1, 1, 20, D).
test(gift_cards_never_do, [forall((customer(T), fault(R))), D == refused]) :-
    decision(T, us, gift_card, R, sealed, 1, 1, 20, D).
test(fresh_goods_have_two_days, [forall((member(C, [groceries, flowers]), fault(R), member(N-E, [2-8.0, 3-refused]))), D == E]) :-
    decision(member, us, C, R, opened, N, 1, 8, D).
test(day_31_is_too_late, D == refused) :-
    decision(member, us, books, unwanted, sealed, 31, 1, 20, D).

test(windows, [forall(window_case(T, Region, C, R, N, E)), D == E]) :- decision(T, Region, C, R, sealed, N, 1, 50, D).
window_case(member, us, books, unwanted, 61, refused).
window_case(member, us, electronics, unwanted, 14, 50.0).
window_case(member, us, electronics, unwanted, 15, refused).
window_case(member, us, tools, defective, 365, 50.0).
window_case(member, us, tools, defective, 366, refused).
window_case(member, eu, clothes, defective, 730, 50.0).
window_case(member, eu, clothes, defective, 731, refused).
window_case(gold, us, books, unwanted, 90, 50.0).
window_case(gold, us, books, unwanted, 91, refused).
window_case(business, us, books, unwanted, 60, 50.0).
window_case(business, us, books, unwanted, 61, refused).

test(money, [forall(money_case(T, Region, C, S, Q, P, E)), D == E]) :- decision(T, Region, C, unwanted, S, 5, Q, P, D).
money_case(member, us, electronics, opened, 1, 100, 85.0).
money_case(member, us, furniture, sealed, 1, 100, 75.0).
money_case(member, overseas, books, sealed, 1, 5, 0.0).
money_case(gold, overseas, furniture, used, 1, 100, 100.0).
money_case(member, us, books, used, 1, 100, refused).
money_case(guest, us, books, sealed, 1, 100.01, refused).
money_case(member, us, books, sealed, 1, 500.01, refused).
money_case(gold, us, books, sealed, 1, 2000.01, refused).
money_case(member, us, books, sealed, 21, 1, refused).
money_case(business, us, books, sealed, 21, 1, 21.0).

test(a_flag_stops_a_refund, [setup(assertz(flagged(test))), D == refused]) :-
    decision(gold, us, books, defective, sealed, 1, 1, 20, D).
test(a_guest_cannot_return_used_electronics, D == refused) :-
    decision(guest, us, electronics, defective, used, 1, 1, 20, D).

:- end_tests(refunds).
