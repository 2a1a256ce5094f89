// Explicit motion in float4. One launch is a whole step: forces, then new velocities and positions.
// Neighbouring tiles still read the old ones, so steps alternate between two halves of each array.
#pragma once

// The controls of one lattice among those that share the launches.
struct Body {
    float time_step;
    float drag;               // 1/s
    float fraction;           // of the target angles, at step 0
    float fraction_per_step;
    float firmness;
    float mass_kept, mass_per_stiffness;  // see `weigh`
    float longest_step;       // the rest is FIRE's: the stable time step,
    float steering;           // how far the velocity turns towards the force,
    float kept, pushed;       // the new velocity's factors on the velocity and on the acceleration,
    int steps_downhill;
    int first_tile, tile_count;
};

// One step's view of the arrays.
struct Motion {
    const Float4 *positions, *velocities;
    Float4 *new_positions, *new_velocities;

    DEVICE Motion(Float4* both_positions, Float4* both_velocities, int vertex_count, int step) {
        const int now = step & 1 ? vertex_count : 0, next = vertex_count - now;
        positions = both_positions + now;
        velocities = both_velocities + now;
        new_positions = both_positions + next;
        new_velocities = both_velocities + next;
    }

    DEVICE void move(int vertex, Float4 displacement, Float4 velocity) const {
        new_positions[vertex] = (positions[vertex] + displacement).with_w(positions[vertex].w);
        new_velocities[vertex] = velocity.with_w(velocities[vertex].w);
    }
};

DEVICE Drive<float> drive_at(const Body& body, int step) {
    return {body.fraction + body.fraction_per_step * float(step), body.firmness};
}

// Calls integrate(vertex, acceleration, last acceleration, time step), and keeps the new force.
template <class Integrate>
DEVICE void accelerate(
    const Layout* layout, const Body* bodies, const Motion& motion, Float4* forces, float* angles, int step,
    Integrate integrate
) {
    const Tile<float> tile(layout);
    const Body body = bodies[tile.body()];
    tile.scatter(drive_at(body, step), angles, MovingGradient<true>{motion.positions, motion.velocities, angles});
    tile.gather([&](int vertex, Float4 gradient) ALWAYS_INLINE {
        const Float4 last = forces[vertex];
        const float mass = last.w, per_mass = 1 / mass;
        const Float4 force = (-body.drag * mass) * motion.velocities[vertex] - gradient;
        forces[vertex] = force.with_w(mass);
        integrate(vertex, per_mass * force, per_mass * last, body.time_step);
    });
}

// Semi-implicit Euler: the new velocity moves the vertex.
KERNEL void euler_step(
    const Layout* layout, const Body* bodies, Float4* positions, Float4* velocities, Float4* forces, float* angles,
    int vertex_count, int step
) {
    const Motion motion(positions, velocities, vertex_count, step);
    accelerate(layout, bodies, motion, forces, angles, step, [&](int vertex, Float4 now, Float4, float dt) ALWAYS_INLINE {
        const Float4 velocity = motion.velocities[vertex] + dt * now;
        motion.move(vertex, dt * velocity, velocity);
    });
}

// Velocity Verlet. Damping needs the velocity before the force that completes it is known, so the stored
// velocity is a prediction, which the next step corrects. That keeps the method of second order.
KERNEL void verlet_step(
    const Layout* layout, const Body* bodies, Float4* positions, Float4* velocities, Float4* forces, float* angles,
    int vertex_count, int step
) {
    const Motion motion(positions, velocities, vertex_count, step);
    accelerate(layout, bodies, motion, forces, angles, step, [&](int vertex, Float4 now, Float4 last, float dt) ALWAYS_INLINE {
        const Float4 velocity = motion.velocities[vertex] + (0.5f * dt) * (now - last);
        motion.move(vertex, dt * (velocity + (0.5f * dt) * now), velocity + dt * now);
    });
}

// FIRE (Bitzek, Koskinen, Gaehler, Moseler and Gumbsch 2006): coast downhill, and stop on going uphill.
// Leaves each tile's power, squared speed and squared acceleration, weighted by mass, for fire_steer.
KERNEL void fire_step(
    const Layout* layout, const Body* bodies, Float4* positions, Float4* velocities, Float4* forces, float* angles,
    Float4* tile_sums, int vertex_count, int step
) {
    const Motion motion(positions, velocities, vertex_count, step);
    const Tile<float> tile(layout);
    const Body body = bodies[tile.body()];
    tile.scatter(drive_at(body, step), angles, MovingGradient<false>{motion.positions, motion.velocities, angles});
    Float4 sums{0, 0, 0, 0};
    tile.gather([&](int vertex, Float4 gradient) ALWAYS_INLINE {
        const float mass = forces[vertex].w;
        const Float4 force = -1.0f * gradient, acceleration = (1 / mass) * force;
        const Float4 coasting = body.kept * motion.velocities[vertex] + body.pushed * acceleration;
        const Float4 velocity = coasting + body.time_step * acceleration;
        forces[vertex] = force.with_w(mass);
        motion.move(vertex, body.time_step * velocity, velocity);
        sums = sums + Float4{dot(force, coasting), mass * dot(velocity, velocity), dot(force, acceleration), 0};
    });
    sums = sum_block(sums);
    if (thread_index() == 0) tile_sums[tile.index] = sums;
}

// One block for each body.
KERNEL void fire_steer(Body* bodies, const Float4* tile_sums, int) {
    constexpr int patience = 5;
    constexpr float first_steering = 0.02f, steering_decay = 0.99f, growth = 1.1f, shrinking = 0.5f;
    constexpr float shortest_step = 0.1f;  // of the longest

    Body& body = bodies[block_index()];
    const Float4 sums = sum_of(tile_sums + body.first_tile, body.tile_count);
    if (thread_index() != 0) return;
    if (sums.x >= 0) {
        if (++body.steps_downhill > patience) {
            body.time_step = smaller(growth * body.time_step, body.longest_step);
            body.steering *= steering_decay;
        }
        body.kept = 1 - body.steering;
        body.pushed = sums.z > 0 ? body.steering * square_root(sums.y / sums.z) : 0;
    } else {
        body.steps_downhill = 0;
        body.time_step = larger(shrinking * body.time_step, shortest_step * body.longest_step);
        body.steering = first_steering;
        body.kept = body.pushed = 0;
    }
}

// Gershgorin's bounds on each vertex's stiffness (x) and damping (y), from which stable steps follow,
// and its share of the energy (w).
KERNEL void stiffness_bounds(
    const Layout* layout, const Body* bodies, const Float4* positions, const float* angles, Float4* bounds
) {
    const Tile<float> tile(layout);
    tile.scatter(drive_at(bodies[tile.body()], 0), angles, BoundsAndEnergy{positions});
    tile.gather([&](int vertex, Float4 sum) ALWAYS_INLINE { bounds[vertex] = sum; });
}

// Adds mass where a vertex would otherwise vibrate too fast, as one on a sliver would.
KERNEL void weigh(const Layout* layout, const Body* bodies, const Float4* bounds, Float4* forces) {
    const Tile<float> tile(layout);
    const Body body = bodies[tile.body()];
    tile.for_each_vertex([&](int vertex) ALWAYS_INLINE {
        forces[vertex].w = larger(body.mass_kept * forces[vertex].w, body.mass_per_stiffness * bounds[vertex].x);
    });
}

// For each tile, the energy (x) and the sum of the stiffnesses (y); the largest squared frequency (z) and
// damping rate (w). The sums are not finite if any position is not.
KERNEL void survey(const Layout* layout, const Float4* forces, const Float4* bounds, Float4* tile_findings) {
    const auto combine = [](Float4 a, Float4 b) ALWAYS_INLINE {
        return Float4{a.x + b.x, a.y + b.y, larger(a.z, b.z), larger(a.w, b.w)};
    };
    const Tile<float> tile(layout);
    Float4 findings{0, 0, 0, 0};
    tile.for_each_vertex([&](int vertex) ALWAYS_INLINE {
        const Float4 bound = bounds[vertex];
        findings = combine(findings, {bound.w, bound.x, bound.x / forces[vertex].w, bound.y / forces[vertex].w});
    });
    findings = reduce_block(findings, combine);
    if (thread_index() == 0) tile_findings[tile.index] = findings;
}
