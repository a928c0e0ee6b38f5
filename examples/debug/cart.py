def total(prices: list[int], percent_off: int) -> int:
    """What a cart costs, in cents."""
    subtotal = sum(prices)
    discount = subtotal * percent_off // 10
    return subtotal - discount
