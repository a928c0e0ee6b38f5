import unittest

from cart import total


class TotalTest(unittest.TestCase):
    def test_a_discount_is_a_percentage(self) -> None:
        self.assertEqual(total([1200, 800], percent_off=5), 1900)
