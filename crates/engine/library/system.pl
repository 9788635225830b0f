% Goals that other Prologs need, and that have little or nothing to do here.

% otherwise: Succeeds.
otherwise.

% not(:Goal): Goal has no solution.
not(Goal) :- \+ Goal.

% ^(?Variable, :Goal): calls Goal. Under bagof/3 and its kin, Variable does not split the answers.
_^Goal :- call(Goal).

% catch_with_backtrace(:Goal, ?Ball, :Recovery): calls Goal, and Recovery if Goal throws something that
% unifies with Ball.
catch_with_backtrace(Goal, Ball, Recovery) :- catch(Goal, Ball, Recovery).

% discontiguous(+Indicators): Accepted: the clauses of any predicate may lie apart.
discontiguous(Indicators) :- must_be(nonvar, Indicators).

% multifile(+Indicators): Accepted: the clauses of any predicate may lie apart.
multifile(Indicators) :- must_be(nonvar, Indicators).

% use_module(+Library): accepted for the libraries on this page, which are always loaded.
use_module(Library) :-
    must_be(ground, Library),
    (   '$known_libraries'(Library) -> true ; existence_error(source_sink, Library) ).

% use_module(+Library, +Imports): accepted for the libraries on this page, which are always loaded.
use_module(Library, _Imports) :- use_module(Library).

% ensure_loaded(+Library): accepted for the libraries on this page, which are always loaded.
ensure_loaded(Library) :- use_module(Library).

% garbage_collect: Accepted: memory is collected when it needs to be.
garbage_collect.

% garbage_collect_atoms: Accepted: memory is collected when it needs to be.
garbage_collect_atoms.

% garbage_collect_clauses: Accepted: memory is collected when it needs to be.
garbage_collect_clauses.

% trim_stacks: Accepted: memory is collected when it needs to be.
trim_stacks.

% time(:Goal): calls Goal. Nothing is printed.
time(Goal) :- call(Goal).

% abolish(+Name, +Arity): removes every clause of a predicate.
abolish(Name, Arity) :- abolish(Name/Arity).
