// What Python hands to the kernels. creaselab_kernels/layout.py packs the same structs.
#pragma once

// A term's elements, tile after tile. What the columns mean is the term's own business.
struct Table {
    const void* columns[17];
    const void* softness;   // the share of each element's stiffness that is left at firmness 1
    long long first_angle;  // where this table's rows begin among the unwrapped angles
};

// What is asked of the terms now.
template <class Scalar>
struct Drive {
    Scalar fraction;  // of every target angle
    Scalar firmness;  // an element has min(1, firmness x softness) of its stiffness
};

// What a term reads when it loads the elements that begin at `row`.
template <class Scalar>
struct Source {
    const Table& table;
    int row;
    Drive<Scalar> drive;
    const Scalar* angles;

    DEVICE Row<Scalar> packed(int column) const { return Row<Scalar>(table.columns[column], row); }
    DEVICE Lanes<Scalar> real(int column) const {
        return load(static_cast<const Scalar*>(table.columns[column]) + row);
    }
    DEVICE Four<Lanes<Scalar>> reals(int column) const {
        return load(static_cast<const Four<Scalar>*>(table.columns[column]) + row);
    }
    // One of a row's `fields` numbers, in a column that holds each field of eight rows together.
    DEVICE Lanes<Scalar> field(int column, int field, int fields) const {
        constexpr int run = 8;
        return load(static_cast<const Scalar*>(table.columns[column]) + (long long)(row & -run) * fields + field * run + (row & (run - 1)));
    }
    DEVICE Lanes<Scalar> last_angle() const { return load(angles + table.first_angle + row); }
    DEVICE Lanes<Scalar> share(Lanes<Scalar> softness) const { return smaller(Lanes<Scalar>(1), drive.firmness * softness); }
    DEVICE Lanes<Scalar> share() const { return share(load(static_cast<const Scalar*>(table.softness) + row)); }
};

struct alignas(8) SlotQuad {
    unsigned short a, b, c, d;
};
