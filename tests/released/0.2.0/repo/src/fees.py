from src.rates import CARD_RATE


def fee(amount):
    percent = amount * CARD_RATE
    floor = max(percent, 25)
    return round(floor)
