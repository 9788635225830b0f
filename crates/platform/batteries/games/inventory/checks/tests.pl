% Inventory: tests of every export.

test('either limit fills an inventory') :-
    with([relation(p, has_item, gem), attribute(p, max_slots, 1), relation(q, has_item, gem),
          attribute(q, max_carry_weight, 1), attribute(rock, weight, 50)],
         ( inventory_full(p),
           inventory_full(q),
           \+ inventory_full(new),
           \+ can_carry(p, gem),
           can_carry(new, rock) )).

test('a second ring slot stays free') :-
    with([relation(p, owns_slot, left), relation(p, owns_slot, right), attribute(left, slot_type, ring),
          attribute(right, slot_type, ring), relation(left, contains, ruby), relation(p, equipped_in, head),
          relation(head, contains, cap)],
         ( all(X-Y, item_in_slot(p, X, Y), [head-cap, ring-ruby]),
           all(X, slot_available(p, X), [ring]),
           \+ slot_available(p, left),
           slot_available(p, feet) )).

test('an unnamed subject is an error, not a mixture of all') :-
    throws(can_carry(_, x), instantiation_error),
    throws(carrying_weight(_, _), instantiation_error),
    throws(item_count(_, _), instantiation_error),
    throws(slot_available(_, _), instantiation_error).

test('a loaded adventurer') :-
    with([relation(ana, has_item, anvil), relation(ana, has_item, potion), relation(ana, has_item, potion),
          attribute(anvil, weight, 45), attribute(axe, weight, 4)],
         ( all(X, carrying_weight(ana, X), [47]),
           all(X, item_count(ana, X), [3]),
           all(X, has_item(ana, X), [anvil, potion]),
           \+ can_carry(ana, axe) )).
