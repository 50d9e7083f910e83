class Payments:
    def charge(self, amount):
        # The bank counts in cents.
        cents = round(amount * 100.0)
        return self.gateway.send(cents, timeout=45)

    def refund(self, receipt):
        return self.gateway.undo(receipt)
