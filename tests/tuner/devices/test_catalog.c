#include "tests/support/values.h"
#include "tuner/devices/catalog.h"

TEST(every_driver_has_all_that_is_not_optional)
{
    for (int i = 0; i < SWITCH_DRIVER_COUNT; i++) {
        const switch_driver *driver = switch_drivers[i], *found;
        assert_ok(driver_named(driver->name, &found, &said));
        assert_ptr_equal(found, driver);
        assert_true(driver->find && driver->read && driver->commit);
        assert_true(driver->stage || !driver->names_transactions);
        assert_true(driver->most_bytes > 0);
        assert_non_null(driver->survives_reboot);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        WITH_VALUES(every_driver_has_all_that_is_not_optional),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
