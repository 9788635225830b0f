% Names from older Prologs.

% checklist(:Goal, ?List): as maplist/2.
checklist(Goal, List) :- map(List, Goal).

% sublist(:Test, +List, -Passed): as include/3.
sublist(Test, List, Passed) :- passing(List, Test, Passed).

% proper_list(@Term): as is_list/1.
proper_list(Term) :- is_list(Term).

% merge(+A, +B, -Merged): merges sorted lists, and keeps duplicates.
merge(A, B, Merged) :- append(A, B, Both), msort(Both, Merged).

% merge_set(+A, +B, -Union): as ord_union/3.
merge_set(A, B, Union) :- ord_union(A, B, Union).

% concat(?Left, ?Right, ?Whole): as atom_concat/3.
concat(Left, Right, Whole) :- atom_concat(Left, Right, Whole).

% string_to_list(?String, ?Codes): as string_codes/2.
string_to_list(String, Codes) :- string_codes(String, Codes).

% write_ln(@Term): as writeln/1.
write_ln(Term) :- writeln(Term).

% display(@Term): writes a term without operators.
display(Term) :- write_term(Term, [quoted(true), ignore_ops(true)]).
