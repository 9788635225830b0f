% Finding and counting subterms.

% sub_term(?Part, +Term): Part is Term or lies within it.
sub_term(Part, Term) :- must_be(acyclic, Term), part_of(Term, Part).

part_of(Term, Term).
part_of(Term, Part) :- compound(Term), arg(_, Term, Argument), part_of(Argument, Part).

% sub_var(@Part, +Term): a subterm is identical to Part.
sub_var(Part, Term) :- sub_term(Found, Term), Found == Part.

% contains_var(@Part, +Term): a subterm is identical to Part.
contains_var(Part, Term) :- once(sub_var(Part, Term)).

% contains_term(?Part, +Term): a subterm unifies with Part.
contains_term(Part, Term) :- once(sub_term(Part, Term)).

% free_of_term(@Part, +Term): no subterm unifies with Part.
free_of_term(Part, Term) :- \+ sub_term(Part, Term).

% free_of_var(@Part, +Term): no subterm is identical to Part.
free_of_var(Part, Term) :- \+ sub_var(Part, Term).

% occurrences_of_term(@Part, +Term, -Count): counts the subterms that unify with Part.
occurrences_of_term(Part, Term, Count) :- findall(x, sub_term(Part, Term), Found), length(Found, Count).

% occurrences_of_var(@Part, +Term, -Count): counts the subterms that are identical to Part.
occurrences_of_var(Part, Term, Count) :- findall(x, sub_var(Part, Term), Found), length(Found, Count).
