// Reductions over a block, in a fixed order so that runs repeat. They use the start of shared memory.
#pragma once

// Combines one value from each thread, and gives all of them the result.
template <class Value, class Combine>
DEVICE Value reduce_block(Value value, Combine combine) {
    Value* const values = shared_memory<Value>();
    values[thread_index()] = value;
    barrier();
    for (int half = thread_count() / 2; half > 0; half /= 2) {
        if (thread_index() < half) values[thread_index()] = combine(values[thread_index()], values[thread_index() + half]);
        barrier();
    }
    const Value result = values[0];
    barrier();
    return result;
}

template <class Value>
DEVICE Value sum_block(Value value) {
    return reduce_block(value, [](Value a, Value b) ALWAYS_INLINE { return a + b; });
}

template <class Value>
DEVICE Value sum_of(const Value* values, int count) {
    Value sum{};
    for (int n = thread_index(); n < count; n += thread_count()) sum = sum + values[n];
    return sum_block(sum);
}
