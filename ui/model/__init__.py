"""The result that is shown, its selection and its cut, and the work that keeps them current."""
