% The part of looking up a large table that leaves a choice. The rest is in src/database/lookup.rs.

% '$scan'(+Goal, +Last): the stored facts up to position Last, and then, once they are supplied, the others.
'$scan'(Goal, Last) :- ( '$stored_until'(Goal, Last) ; '$stored_after'(Goal, Last) ).
