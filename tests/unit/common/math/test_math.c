#include "common/math/elementary.h"
#include "common/math/transform.h"
#include "tests/unit/unit.h"

static void elementary_functions_agree_with_the_c_library(void **state)
{
    (void)state;
    for (int step = -3000; step <= 3000; step++) {
        double x = step * 0.173;
        assert_near(rt_exp(x / 10) / exp(x / 10), 1, 1e-14);
        assert_near(rt_ln(exp(x)), x, 1e-13);
        assert_near(rt_sin_degrees(x), sin(x * M_PI / 180), 1e-14);
        assert_near(rt_cos_degrees(x), cos(x * M_PI / 180), 1e-14);
    }
    assert_near(rt_pow(0, 2.2), 0, 0);
    assert_near(rt_exp(-1e9), 0, 0);
}

static void right_angles_are_exact(void **state)
{
    (void)state;
    struct rt_transform turn = rt_rotation(450, rt_vec3(0, 0, 7));
    struct rt_vec3 turned = rt_transform_point(&turn, rt_vec3(1, 0, 0));
    assert_true(turned.x == 0 && turned.y == 1 && turned.z == 0);
}

static void inverse_undoes_a_transform_unless_it_is_flat(void **state)
{
    (void)state;
    struct rt_transform turn = rt_rotation(33, rt_vec3(1, 2, 3)), shift = rt_translation(rt_vec3(4, -5, 6));
    struct rt_transform stretch = rt_scaling(rt_vec3(2, -3, 0.5F)), inverse;
    struct rt_transform inner = rt_compose(&turn, &stretch), whole = rt_compose(&shift, &inner);
    assert_near(rt_determinant(&whole), -3, 1e-6);
    assert_true(rt_invert(&inverse, &whole));
    struct rt_vec3 point = {0.3F, 7, -2}, back = rt_transform_point(&inverse, rt_transform_point(&whole, point));
    assert_near(rt_length(rt_sub(back, point)), 0, 1e-5);
    struct rt_transform flat = rt_scaling(rt_vec3(1, 0, 1));
    assert_false(rt_invert(&inverse, &flat));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(elementary_functions_agree_with_the_c_library),
        cmocka_unit_test(right_angles_are_exact),
        cmocka_unit_test(inverse_undoes_a_transform_unless_it_is_flat),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
