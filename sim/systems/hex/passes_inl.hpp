// The passes of a tick, in the subset of C++ that plane_inl.hpp describes. Each gives one body's next value from the
// last pass's. The includer supplies `constants`, `body_at`, `types`, `reactions`, `spells`, and `cells`, which holds
// each body's slot plus one. Every loop has as many turns for one body as for the next.

/// The slot of the body in a cell nearby, or `no_slot`.
int slot_near(Int2 cell, int index, int layer) {
    return cells[index_of(wrapped(cell + steps[index], constants.size), layer, constants.size)] - 1;
}

Int2 gap_to(Object self, int index, Object other) {
    return centre_of(steps[index]) + other.at.offset - self.at.offset;
}

Body transformed(Body body, Reaction reaction) {
    const int old_mass = body.object.mass;
    const int mass = max(scaled(old_mass, reaction.keeps, one) + reaction.fresh_mass, 1);
    body.object.mass = mass * int(reaction.product != no_type);
    body.object.type = reaction.product;
    body.object.since = constants.tick;
    body.gained += body.object.mass - old_mass;
    return body;
}

/// The neighbours within reach, in any one layer, that have been the reaction's partner for long enough.
int partners_near(int slot, Reaction reaction) {
    const Object self = body_at(slot).object;
    int found = 0;
    for (int index = 0; index < second_ring_end; ++index) {
        const int other_slot = slot_near(self.at.cell, index, types[reaction.partner].layer);
        if (other_slot == no_slot) continue;
        const Object other = body_at(other_slot).object;
        found += int(other_slot != slot) & int(other.type == reaction.partner) &
                 int(constants.tick - other.since >= reaction.after_ticks) &
                 int(is_closer(gap_to(self, index, other), reach));
    }
    return found;
}

/// Pass 1: the first reaction by timer or by neighbours that is due.
Body reacted(int slot) {
    const Body self = body_at(slot);
    int due = constants.reaction_count;
    for (int index = 0; index < constants.reaction_count; ++index) {
        const Reaction reaction = reactions[index];
        if (reaction.type != self.object.type) continue;
        int fires = int(reaction.trigger == on_timer) & int(constants.tick - self.object.since >= reaction.after_ticks);
        if (reaction.trigger == on_neighbours) fires = int(partners_near(slot, reaction) >= reaction.count);
        due = min(due, index + (1 - fires) * constants.reaction_count);
    }
    return due < constants.reaction_count ? transformed(self, reactions[due]) : self;
}

/// The change in an object's velocity from collision with another and, if they are alike, from cohesion and viscosity.
/// The pair's change is shared in inverse proportion to mass, so the forces are equal and opposite, and stable at any
/// ratio of masses.
Int2 pair_kick(Object self, Object other, Int2 gap) {
    const int apart = length_of(gap);
    const int depth = scaled(reach - apart, one, reach - one);
    const int alike = int(self.type == other.type);
    const int closing = along(self.velocity - other.velocity, gap, apart);
    const int repulsion =
        scaled(scaled(constants.stiffness, depth, one) - alike * types[self.type].cohesion, depth, one) +
        scaled(closing, alike * types[self.type].viscosity, one);
    return scaled(scaled(gap, -repulsion, apart), other.mass, self.mass + other.mass);
}

/// For a point within the spell's radius.
bool is_in_shape(Spell spell, Int2 gap, int apart) {
    const int ahead = along(gap, spell.heading, one);
    const int aside = abs(along(gap, turned_left(spell.heading), one));
    const int shapes = 1 << shape_disc | int(apart >= spell.radius - spell.width) << shape_ring |
                       (int(ahead >= 0) & int(2 * aside <= spell.width)) << shape_beam |
                       int(aside <= ahead) << shape_cone;
    return (shapes >> spell.shape & 1) != 0;
}

Int2 spell_kick(Object self, Spell spell, Int2 gap) {
    // Far beyond the speed cap, and small enough for every spell's to be added up.
    const int kick_max = 1 << 23;
    const int apart = max(length_of(gap), 1);
    const Int2 force = scaled(gap, spell.push, apart) + scaled(turned_left(gap), spell.swirl, apart) +
                       scaled(spell.heading, spell.thrust, one);
    const int largest = max(abs(force.x), abs(force.y));
    return scaled(force, int(is_in_shape(spell, gap, apart)), max(self.mass, largest / kick_max + 1));
}

/// Any damping takes at least one unit, so that things come to rest.
int damped(int speed) {
    const int loss = max(scaled(abs(speed), constants.damping, one), min(constants.damping, 1));
    return speed - max(min(speed, loss), -loss);
}

Int2 capped(Int2 velocity) {
    if (compare_lengths(velocity, Int2(speed_max, 0)) <= 0) return velocity;
    // A unit of room for the root's rounding, and one for the product's.
    return scaled(velocity, speed_max - 1, length_of(velocity) + 1);
}

/// Pass 2: forces change the velocity, and the velocity the offset. The cell stays.
Body moved(int slot) {
    Body next = body_at(slot);
    const Object self = next.object;
    if (self.mass == 0) return next;
    Int2 velocity = Int2(damped(self.velocity.x), damped(self.velocity.y));
    for (int index = 1; index < second_ring_end; ++index) {
        const int other_slot = slot_near(self.at.cell, index, self.layer);
        if (other_slot == no_slot) continue;
        const Object other = body_at(other_slot).object;
        const Int2 gap = gap_to(self, index, other);
        const int exists = int(other.mass != 0);
        next.links |= exists << index;
        next.pairs += exists;
        if ((exists & int(is_closer(gap, reach)) & int(!is_closer(gap, one))) == 0) continue;
        velocity = velocity + pair_kick(self, other, gap);
    }
    for (int index = 0; index < constants.spell_count; ++index) {
        const Spell spell = spells[index];
        const Int2 gap = gap_between(spell.at, self.at, constants.size);
        if ((spell.layers >> self.layer & int(is_closer(gap, spell.radius))) == 0) continue;
        velocity = velocity + spell_kick(self, spell, gap);
    }
    next.object.velocity = capped(velocity);
    next.object.at.offset = self.at.offset + next.object.velocity;
    return next;
}

Body absorbing(Body body, Body other) {
    body.object.mass += other.object.mass;
    body.object.velocity = body.object.velocity +
                           scaled(other.object.velocity - body.object.velocity, other.object.mass, body.object.mass);
    body.met |= other.met | types[other.object.type].mark;
    return body;
}

/// Pass 3, repeated until no body is unsettled. Word of a group's lowest slot spreads by one link a round, and each
/// body hands what it holds to its parent, so in the end the root holds all. The survivor keeps its place, so merging
/// makes no new contact. A round too many changes nothing.
Body merged(int slot) {
    const Body self = body_at(slot);
    Body next = self;
    next.object.mass *= int(self.parent == no_slot);
    for (int index = 1; index < second_ring_end; ++index) {
        if ((self.links >> index & 1) == 0) continue;
        const int other_slot = slot_near(self.object.at.cell, index, self.object.layer);
        const Body other = body_at(other_slot);
        const int touches = int(is_closer(gap_to(self.object, index, other.object), one));
        next.links ^= (1 - touches) << index;
        if ((int(other.parent == slot) & int(other.object.mass != 0)) != 0) next = absorbing(next, other);
        const int shorter = int(other.root == next.root) & int(other.hops + 1 < next.hops);
        if ((touches & (int(other.root < next.root) | shorter)) == 0) continue;
        next.root = other.root;
        next.hops = other.hops + 1;
        next.parent = other_slot;
    }
    next.unsettled = int(next.root != self.root) | (int(next.parent != no_slot) & int(next.object.mass != 0));
    return next;
}

/// Pass 4: the first reaction on merging that applies, and the new cell.
Body settled(int slot) {
    Body next = body_at(slot);
    next.object.at = recentred(next.object.at, constants.size);
    if (next.met == 0 || next.parent != no_slot) return next;
    int due = constants.reaction_count;
    for (int index = 0; index < constants.reaction_count; ++index) {
        const Reaction reaction = reactions[index];
        const int fires = int(reaction.trigger == on_merge) & int(reaction.type == next.object.type) &
                          int((next.met & types[reaction.partner].mark) != 0);
        due = min(due, index + (1 - fires) * constants.reaction_count);
    }
    return due < constants.reaction_count ? transformed(next, reactions[due]) : next;
}
