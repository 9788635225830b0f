%% Battery: permissions v1.0.0
%% Title: Permissions
%% Requires: (nothing)
%% Tags: roles, access
%% Description: Roles that inherit from roles, ownership, and access to resources.

battery_module(permissions, '1.0.0', auto).

battery_export(permissions, 'has_role/2',
    'has_role(Entity, Role) — a role given to it, or one that such a role inherits from; cycles are safe.').
battery_export(permissions, 'role_grants/2',
    'role_grants(Role, Permission) — directly or by inheritance.').
battery_export(permissions, 'is_owner/2',
    'is_owner(Entity, Resource) — it is the newest owner.').
battery_export(permissions, 'permission_granted/2',
    'permission_granted(Entity, Permission) — one of its roles grants it.').
battery_export(permissions, 'can_access/2',
    'can_access(Entity, Resource) — the resource is public, or its own, or it has every permission required. A \
resource that states nothing is closed.').

battery_input(permissions, entity, relation(has_role), ref(role), optional, 'A role given.').
battery_input(permissions, role, relation(grants_permission), atom, optional, 'A permission.').
battery_input(permissions, role, relation(inherits_from), ref(role), optional,
    'A role whose permissions it also grants.').
battery_input(permissions, resource, attribute(owner), ref(entity), optional, 'Its owner.').
battery_input(permissions, resource, attribute(public), bool, default(false), 'Open to all.').
battery_input(permissions, resource, attribute(requires_permission), atom, optional, 'Repeatable; all are needed.').

:- use_module(library(assoc)).

has_role(Entity, Role) :-
    (   var(Entity),
        nonvar(Role)
    ->  permissions_holder([Role], Entity)
    ;   setof(Given, relation(Entity, has_role, Given), Roles),
        permissions_reached(up, Roles, Role)
    ).

permissions_holder(Roles, Entity) :-
    setof(Holder, Role^(permissions_reached(down, Roles, Role), relation(Holder, has_role, Role)), Holders),
    member(Entity, Holders).

role_grants(Role, Permission) :-
    (   var(Role)
    ->  permissions_sources(Permission, Sources),
        permissions_reached(down, Sources, Role)
    ;   permissions_of([Role], Permission)
    ).

permissions_sources(Permission, Roles) :-
    setof(Role, relation(Role, grants_permission, Permission), Roles).

permission_granted(Entity, Permission) :-
    (   var(Entity)
    ->  permissions_sources(Permission, Sources),
        permissions_holder(Sources, Entity)
    ;   setof(Given, relation(Entity, has_role, Given), Roles),
        permissions_of(Roles, Permission)
    ).

permissions_of(Roles, Permission) :-
    setof(Permission, Role^(permissions_reached(up, Roles, Role), relation(Role, grants_permission, Permission)), All),
    member(Permission, All).

% One search from all the roles at once visits each ancestor (up) or heir (down) once.
permissions_reached(Way, Roles, Role) :-
    core_routes(permissions_step(Way), given(Roles), [_|Routes]),
    member(role(Role)-_, Routes).

permissions_step(_, given(Roles), given, role(Role)) :- member(Role, Roles).
permissions_step(up, role(Role), parent, role(Parent)) :- relation(Role, inherits_from, Parent).
permissions_step(down, role(Role), heir, role(Heir)) :- relation(Heir, inherits_from, Role).

is_owner(Entity, Resource) :- core_newest(Resource, owner, Entity).

can_access(Entity, Resource) :-
    core_given([Entity], can_access/2),
    findall(Permission-held, permission_granted(Entity, Permission), Pairs),
    list_to_assoc(Pairs, Held),
    setof(Resource, permissions_opens(Entity, Held, Resource), Resources),
    member(Resource, Resources).

permissions_opens(_, _, Resource) :- core_newest(Resource, (public), true).
permissions_opens(Entity, _, Resource) :- is_owner(Entity, Resource).
permissions_opens(_, Held, Resource) :-
    core_newest(Resource, requires_permission, _),
    \+ ( attribute(Resource, requires_permission, Needed), \+ get_assoc(Needed, Held, _) ).
