// A row of floats, with its arithmetic in one register. The compiler does not find that by itself.
#pragma once

template <class To, class From>
DEVICE To same_bits(const From& from) {
    To to;
    __builtin_memcpy(&to, &from, sizeof to);
    return to;
}

template <>
struct alignas(16) Four<float> {
    typedef float Register __attribute__((vector_size(16)));
    typedef int Mask __attribute__((vector_size(16)));
    float x, y, z, w;

    DEVICE Register lanes() const { return same_bits<Register>(*this); }
    static DEVICE Four of(Register lanes) { return same_bits<Four>(lanes); }

    friend DEVICE Four operator+(const Four& a, const Four& b) { return of(a.lanes() + b.lanes()); }
    friend DEVICE Four operator-(const Four& a, const Four& b) { return of(a.lanes() - b.lanes()); }
    friend DEVICE Four operator*(float s, const Four& a) { return of(s * a.lanes()); }
    DEVICE Four with_w(float value) const { return of(Mask{0, 0, 0, -1} ? value - Register{} : lanes()); }
};
