% Inventory management: a worked example. Each goal is followed by what holds of its answer.

attribute(bolts, stock, 40).
attribute(bolts, reorder_threshold, 50).
attribute(bolts, max_stock, 200).
relation(bolts, supplied_by, acme).

example(( needs_reorder(Item), reorder_quantity(Item, Quantity), preferred_supplier(Item, From) ),
        Item-Quantity-From == bolts-160-acme).
